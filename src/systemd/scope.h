/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Moving running processes out of a unit, into a scope of their own. */

#include "systemd/manager.h"

typedef struct Scope {
    const char *name, *description;
    const char *slice, *part_of, *before; /* each may be NULL */
} Scope;

/* Moves those processes of the unit `from` for which `belongs` holds, or all if that is NULL. No scope is made for
 * none. After a failure some may have moved, and the call can be repeated with another name. */
int scope_gather(Manager *manager, const Scope *scope, const char *from, bool (*belongs)(pid_t));
