/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "crontab/fleet.h"
#include "base/text.h"

bool fleet_is_subject_of(const char *line) {
    line = skip_blanks(line);

    const char *rest = startswith(skip_blanks(startswith(line, "export ") ?: line), FLEET_VARIABLE);
    return rest && !is_alphanumerical(*rest) && *rest != '_';
}

const char *fleet_objection(const Job *job, const char **ret_fix) {
    if (!schedule_has_slots(&job->schedule)) {
        *ret_fix = "Give it times of day or @every, or put CRON_FLEET=\"\" above it to run it on each host.";
        return "the starts of this job do not follow from the clock, so a fleet cannot share them";
    }
    if (job->quirks & QUIRK_RANDOM) {
        *ret_fix = "Give a fixed time. RANDOM_DELAY spreads the starts, and keeps the slots.";
        return "\"~\" gives each host of the fleet slots of its own";
    }
    *ret_fix = "Put a line such as \"# name: billing\" above it, the same on all hosts.";
    return job->label ? NULL : "a job under CRON_FLEET needs a name";
}
