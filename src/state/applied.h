/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Which version of each crontab the job store holds. An edit that ends just before a slot, or one behind a link, has
 * not reached the store when the timer fires. By this the runner can tell, and wait for `apply`. */

#include "crontab/snapshot.h"

/* For `apply`, once the store has the snapshot's jobs. */
void applied_note(const Snapshot *snapshot);

/* Has `apply` run soon, or once more if it is running. It needs neither the bus nor space in /run. */
void apply_request(void);

/* False only if the crontab is known to have changed. It does not hang on a dead mount. */
bool crontab_is_applied(const char *path);
/* Asks for a pass, and waits up to five seconds until the crontab is applied. The caller holds no lock. */
void crontab_await_apply(const char *path);

/* Whether a pass has only just stored the job, and may not have got to its units. */
bool job_is_being_applied(const char *name);
