/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Keeps the ledger and the journal in step for what did not run to its end. The ledger must be locked. */

#include "state/journal.h"
#include "state/ledger-file.h"

/* `run` is the first of the slots, and `last` the last. `detail` may be NULL. */
void record_skipped(LedgerFile *file, const Job *job, const Run *run, time_t last, Skip reason, const char *detail);

/* Closes the open runs whose supervisor is gone. */
void record_interrupted(LedgerFile *file, const Job *job);
