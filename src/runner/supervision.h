/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The state of a supervisor, and the events that change it. */

#include "runner/account.h"
#include "runner/firing.h"
#include "state/journal.h"

/* Between the supervisors of one job. */
#define SIGNAL_MAKE_WAY SIGUSR1
#define SIGNAL_RUN_ENDED SIGUSR2

typedef struct Supervision {
    Firing *firing;
    const Job *job;
    Run run;
    Usage usage;
    Account account;
    usec_t overdue; /* monotonic: when to report that the run holds up its job */
    Result ending;  /* why the run must end now, or RESULT_NONE */

    pid_t shell, drain, checkin, notifier; /* 0 while there is none */
    int shell_status;
    bool has_children;
    bool unit_signalled; /* PID 1 has sent TERM, as it does to all in a unit that stops */

    int link; /* to the service's main process */
    int signal_fd;
    int output[2];
    int drain_outcome, checkin_outcome;
    int anacron_lock;
} Supervision;

/* Waits for one event, or until `deadline` on the monotonic clock, and takes it in. */
void supervision_step(Supervision *s, usec_t deadline);

void supervision_start_drain(Supervision *s);
/* Mails the job's MAILTO that "A run of JOB" does `what`, without waiting. */
void supervision_report_holdup(Supervision *s, const char *what);
/* Tells a waiting `crontimer run`. */
void supervision_note(const Supervision *s, const char *text);
