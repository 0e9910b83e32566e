/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* A run's processes. They live in the job's service, and then perhaps in a scope of their own. */

#include "crontab/job.h"

typedef enum ScopeKind {
    SCOPE_RUN,       /* a run that goes on; stopping the job's service stops it too */
    SCOPE_LEFTOVERS, /* what an ended run left in the background; nothing of ours stops it */
} ScopeKind;

/* Moves everything in the caller's unit, but for `stay`, to a new scope. `anchor` is one of those that move, and does
 * not exit meanwhile. */
int scope_adopt(const Job *job, ScopeKind kind, pid_t anchor, pid_t stay);

bool scope_is_current(ScopeKind kind);
