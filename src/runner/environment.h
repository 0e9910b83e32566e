/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "runner/account.h"
#include "state/run.h"

/* The crontab's variables, with what the dialect's cron adds and forces. */
char **environment_of_crontab(const Job *job, const Account *account);

/* Those on top of PAM's. */
char **environment_of_session(const Job *job, const Account *account);

typedef struct RunWindow {
    time_t start;
    time_t last_success; /* 0 for none */
} RunWindow;

/* All that the job gets: the session's variables, and CRONTIMER_*. */
char **environment_of_run(const Job *job, const Account *account, const Run *run, RunWindow window);

/* The job as helpers such as the mailer are to see it, for a child's lifetime. They run outside the job's service. So
 * where an admin's drop-in confines a plain user's job, it has only the variables that they read, and none that chooses
 * what they execute, as SENDMAIL or LD_PRELOAD would. */
Job job_for_helpers(const Job *job);
