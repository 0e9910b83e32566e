/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Check-ins run beside the job in crontimer-ping, so that root never speaks HTTP and the job never waits for it. */

#include "runner/account.h"
#include "state/store.h"

/* Starts it as the job's user, with the job's environment, the stored job on descriptor 3, and the job's usual duration
 * in seconds as its argument. It reports the start, and reads one line with the end: "RESULT STATUS". Returns its PID,
 * or 0 if the job has no CRON_PING. */
pid_t checkin_start(const StoredJob *stored, const Account *account, char *const *environment, int64_t usual_seconds,
                    int *ret_outcome);
