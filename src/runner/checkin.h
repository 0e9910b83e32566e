/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Check-ins run beside the job in crontimer-ping, so that root never speaks HTTP and the job never waits for it. */

#include "state/store.h"

/* Executes it with the stored job on descriptor 3, and the job's usual duration in seconds as its argument. It reports
 * the start, and then the end that it reads from `end`. Returns only if it fails. */
void checkin_execute(const StoredJob *stored, char *const *environment, int64_t usual_seconds, int end);
