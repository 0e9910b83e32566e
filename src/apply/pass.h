/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* One pass of `apply`: what it has found and decided. main.c takes it through its steps. A step that fails for one job
 * goes on with the others, and may be repeated. */

#include "apply/changes.h"
#include "systemd/manager.h"
#include "systemd/unit-text.h"

/* A job of systemd's that takes longer is waiting for another unit, and is looked at again in a later pass. */
#define JOB_PATIENCE (10 * USEC_PER_SEC)

/* For reading the crontabs, where something else is waiting. */
#define HURRIED_PATIENCE (USEC_PER_SEC / 4)

typedef struct Pass {
    Situation found;
    const Host *host;
    Change *changes; /* one for each of the host's jobs */
    size_t n_changes;
    UnitContext units;
    int unit_directory; /* as it was at the start; a reload removes it */
    Buffer last_pass;
    bool continues; /* from that pass, which has left no stray file */
    NameMemo names;
    Manager *manager;
    usec_t clock_step; /* since the last pass */
    bool look_soon;    /* a file that nothing watches has just gone, perhaps for a moment */
    bool look_again;   /* something is waiting, and no event may come for it */
    int result;        /* of the last failure */
} Pass;

/* Notes a failure, and returns whether `r` is none. */
static inline bool pass_check(Pass *pass, int r) {
    if (r < 0)
        pass->result = r;
    return r >= 0;
}
