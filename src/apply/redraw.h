/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The random delay and the values of "~" are drawn from the command, the file and the machine's id. When one of those
 * changes, the starts move though the schedule is the same. Each must still be made just once. */

#include "state/ledger.h"
#include "state/store.h"

/* For jobs whose starts differ: whether they are written with the same schedule. */
bool is_redraw(const Job *job, const Job *before);

/* Sets `made`, `made_until` and `owed`, from the ledger that `before` has kept. */
void redraw_follow(const Job *job, const Job *before, const Ledger *ledger, time_t now, Arming *arming);
