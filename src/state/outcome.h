/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Keeps the ledger, the journal and the notices in step for each way in which a run or a slot ends. The ledger must be
 * locked. */

#include "state/journal.h"
#include "state/ledger-file.h"

/* `run` is the first of the slots, and `last` the last. `detail` may be NULL. */
void record_skipped(LedgerFile *file, const Job *job, const Run *run, time_t last, Skip reason, const char *detail);

/* `refusal` is the reason for RESULT_REFUSED. */
void record_ended(LedgerFile *file, const Job *job, const Run *run, time_t window_start, const Usage *usage,
                  const char *refusal);

/* Tells of a run that is still going. `how` completes "The run of TIME ...". */
void record_stuck(LedgerFile *file, const Job *job, const Run *run, const char *how);

/* Closes the open runs that are no longer alive. */
void record_interrupted(LedgerFile *file, const Job *job);
