/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* One wake of the runner: the job, its ledger, and what the gate made of it. */

#include "gate/gate.h"
#include "ipc/request.h"
#include "state/ledger-file.h"

typedef struct Firing {
    StoredJob *stored;
    LedgerFile file;
    Verdict verdict;
    Moment decided;
    usec_t next;    /* when the timer will want the service again, or 0 */
    int unreported; /* the exit status of a run that failed outside the service, or 0 */
    int client;     /* of `crontimer run`, or -1 */
} Firing;

#define FIRING_EMPTY ((Firing){.file = LEDGER_FILE_CLOSED, .client = -1})

void firing_done(Firing *firing);

/* Returns 1 if verdict.run is to start; the ledger is then locked, and not yet written. Returns 0 if the wake is dealt
 * with, and -ENOENT if the job is gone. Only the cause and `since` of `wake` are read. */
int firing_begin(Firing *firing, const char *name, Wake wake);

/* Whether a step of the clock has left `next` the next firing. */
bool firing_next_holds(const Firing *firing);

/* Records that verdict.run does not start, and unlocks the ledger. */
void firing_skip(Firing *firing, Skip reason);
/* Closes what a forked process has taken over, or must not hold. */
void firing_let_go(Firing *firing);

bool firing_job_exists(const char *name);
void firing_close_interrupted(const char *name);
