/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The process that drains a run's output into the journal, the mail and any waiting `crontimer run`. It is the job's
 * user: journald files an entry under its sender, and nothing that a job prints is handled as root. */

#include "runner/account.h"
#include "state/run.h"

typedef struct Drain {
    const Job *job;
    const Account *account;
    const Run *run;
    int output;
    int end;     /* see run_end_read(); or -1 */
    int forward; /* takes a copy, or is -1; with one, no mail is sent */
    bool to_journal;
} Drain;

/* Returns when the run has ended and everything that it started has closed the output. */
void output_drain(const Drain *drain);
