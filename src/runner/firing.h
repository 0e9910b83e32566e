/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* One wake of the runner: the job, its ledger, and what the gate made of it. */

#include "gate/gate.h"
#include "ipc/request.h"
#include "runner/own-service.h"
#include "state/ledger-file.h"

typedef struct Firing {
    OwnService *service;
    StoredJob *stored;
    LedgerFile file;
    Verdict verdict;
    Outlook outlook;
    int unreported; /* the exit status of a run that failed outside the service, or 0 */
    int client;     /* of `crontimer run`, or -1 */
    int starting;   /* from crowd_begin_start(), until the run starts or has to wait */
    bool is_visit;  /* the client is `crontimer shell` */
    bool saw_spent_pause;
} Firing;

#define FIRING_EMPTY ((Firing){.file = LEDGER_FILE_CLOSED, .client = -1, .starting = -1})

void firing_done(Firing *firing);

/* Returns 1 if verdict.run is to start; the ledger is then locked, and not yet written. Returns 0 if the wake is dealt
 * with, and -ENOENT if the job is gone. Only the cause and `since` of `wake` are read. */
int firing_begin(Firing *firing, OwnService *service, Wake wake);

/* Whether a step of the clock has left `next` the next firing. */
bool firing_next_holds(const Firing *firing);

/* Records that verdict.run does not start, and unlocks the ledger. */
void firing_skip(Firing *firing, Skip reason);

/* The name that the job has now, or NULL if it is gone. The ledger must not be locked. */
char *firing_current_name(const Firing *firing);
/* What keeps the run from starting, or from trying again, after a wait. Likewise. */
Skip firing_current_hold(const Firing *firing);
