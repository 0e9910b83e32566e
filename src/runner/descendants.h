/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <stddef.h>
#include <sys/types.h>

typedef enum Reach {
    REACH_ALL,
    REACH_OTHER_UNITS, /* only those that have left the ancestor's unit */
} Reach;

/* Signals the descendants of a process, but for its children in `spare` and theirs, and returns how many that was. For
 * a subreaper this reaches further than its unit does: su and its like move to a session's scope. */
size_t descendants_signal(pid_t ancestor, int signal, Reach reach, const pid_t *spare, size_t n_spare);
