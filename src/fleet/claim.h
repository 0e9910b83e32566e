/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* One run's dealings with the database: the claim, the lease and the result. ipc/claim.h has what the runner is told.
 */

#include "crontab/job.h"
#include "state/run.h"

/* Of `run`, the slot, trigger and lateness are read. Standard input brings the run's end. */
int claim_and_follow(const Job *job, const Run *run, const char *host);
