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
