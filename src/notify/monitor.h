/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* What to tell the service behind a job's CRON_PING, in Healthchecks' protocol or CronRadar's. */

#include "crontab/job.h"
#include "notify/http.h"
#include "state/run.h"

typedef struct Monitor {
    CURLU *url;
    char *path; /* of the check, encoded, with no slash at its end */
    bool cronradar;
    const Job *job;
    const char *run_id;
    time_t usual_duration;
} Monitor;

/* Works out the first three members from the job. */
int monitor_locate(Monitor *monitor);
void monitor_done(Monitor *monitor);

/* Reports the start while the run has no result, and else the end. A failure is logged. */
void monitor_tell(const Monitor *monitor, const Run *run);
