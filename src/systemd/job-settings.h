/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* All that is set on one job's service: by cron.service, by its line, and then by drop-ins. */

#include "base/text.h"
#include "systemd/unit-file.h"

#define OTHER_COMMANDS "ExecCondition ExecStartPre ExecStartPost ExecReload ExecStop ExecStopPost"

typedef struct JobSettings {
    UnitDropIns drop_ins;
    UnitEntries entries;
    bool for_visit;
    Buffer inherited; /* from cron.service, as lines. Only its sandbox is among the entries: PAM wins over the rest */
} JobSettings;

/* `name` is the job's present one. `index` may be NULL, as for drop_ins_find(). */
JobSettings job_settings_read(const Job *job, const char *name, const DropIns *index);
/* For many jobs: `cron` is from cron_unit_read(). */
JobSettings job_settings_read_with(const Job *job, const char *name, const DropIns *index, const UnitEntries *cron);
void job_settings_done(JobSettings *settings);

/* Leaves only what makes a run's surroundings, and nothing that tells of a run, ends it or takes its output. */
void job_settings_for_visit(JobSettings *settings);

/* The last value of the key, or NULL if there is none or it is empty. What holds for every service of the host is no
 * setting of the job's. */
const char *job_setting(const JobSettings *settings, const char *key);
/* Whether any of these keys, with spaces between them, has a value. */
bool job_settings_have(const JobSettings *settings, const char *keys);

/* Whether a start of the service that comes without a run does nothing at all, and can be told from a try of one. */
bool job_settings_allow_idle_start(const JobSettings *settings);

static inline bool job_settings_restart(const JobSettings *settings) {
    return !streq(job_setting(settings, "Restart") ?: "no", "no");
}
