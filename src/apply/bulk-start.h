/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* PID 1 tells each direct client of every step of every job, which adds a quarter to the start of a timer. So many
 * timers are started by one call, for a target that wants them all, and with no connection open meanwhile. */

#include "systemd/manager.h"

/* Below this, the second connection costs more than it saves. */
#define BULK_START_MIN 32

/* `units` may have others beside the timers. Puts the timers that run afterwards into `running`, by their units' names.
 * It is only a short cut: the caller must start the others, and so learns what is wrong with them. */
void bulk_start(Manager *manager, int unit_directory, char *const *units, size_t n, Map *running);
