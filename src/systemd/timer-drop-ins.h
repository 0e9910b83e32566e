/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* A job's timer only wakes the gate, which goes by the crontab. So a drop-in can delay a run or lose it, but not add
 * one. */

#include "systemd/unit-file.h"

/* What to do in place of an entry of a timer's drop-in; NULL if it is harmless. */
const char *timer_entry_alternative(const UnitEntry *entry);
