/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* What stands between a due slot and its start: the deadline, the overlap policy, CRON_LOCK, and delays after a boot.
 */

#include "runner/lock-queue.h"
#include "runner/supervisor.h"

typedef struct Admission {
    Supervisor *s;
    usec_t not_before; /* monotonic */
    bool waiting;
    int anacron_lock;
    LockQueue queue;
} Admission;

/* Takes the locked ledger, and leaves it written and unlocked. On SKIP_NONE the run is on disk as started; otherwise
 * the skip is on record. */
Skip admission_wait(Admission *admission, Supervisor *s);
/* A run under CRON_FLEET counts as waiting until it has won its slot, and then calls this. */
void admission_start_claimed(Admission *admission);

/* With the ledger locked, once the run has ended: lets those that wait go on. */
void admission_release(Admission *admission);
