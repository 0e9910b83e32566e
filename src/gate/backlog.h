/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Past slots that are still to run: those that PERSISTENT=all makes up, and those of `crontimer backfill`. They are in
 * the job's ledger, and each wake of the runner that has nothing else to do starts the oldest. Like the gate, this is
 * pure. */

#include "crontab/except.h"
#include "state/ledger.h"

/* The newest so many slots of one stretch of downtime. */
#define CATCH_UP_SLOTS_MAX 1000
#define BACKFILL_SLOTS_MAX 100000
#define BACKFILL_PARALLEL_MAX 64

/* Whether the job has PERSISTENT=all, and slots to which that applies. */
bool backlog_owes_missed(const Job *job);

/* After the watermark has gone back: the slots past it will come again, and so are no longer owed. */
void backlog_follow_rewind(Ledger *ledger);

/* Adds slots that were lost to what the job owes. Returns those of them that it does not take, or no reason. */
Skipped backlog_owe(const Job *job, Ledger *ledger, Skipped lost);

/* Takes the oldest stretch of owed slots that must not run any more, for `hold` or for CRON_DEADLINE. Returns no reason
 * if there is none. A new hold also cancels a backfill. */
Skipped backlog_give_up(const Job *job, Ledger *ledger, Skip hold, time_t now);

/* The first slot after `after` that the backfill is for. */
bool backfill_next(const Job *job, const Ledger *ledger, const Backfill *backfill, const Except *except, time_t after,
                   time_t *ret);

bool backlog_owes_slot(const Ledger *ledger, time_t slot);
bool backlog_is_empty(const Ledger *ledger);
bool backlog_has_run(const Job *job, const Run *run);
/* Whether one more could start now, beside the open runs and `starting`, which may be NULL. */
bool backlog_has_room(const Job *job, const Ledger *ledger, const Run *starting);

/* Uses up the oldest slot, if there is room for it. */
bool backlog_take(const Job *job, Ledger *ledger, const Except *except, usec_t now, Run *ret);
