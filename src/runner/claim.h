/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The supervisor's side of crontimer-fleet, which claims a slot for a job under CRON_FLEET and keeps its lease. */

#include "ipc/claim.h"
#include "runner/keeper-link.h"

typedef struct Claim {
    Supervisor *s; /* NULL until the helper has been started */
    int end, news;
    sd_event_source *on_news, *on_limit;
    Buffer unread;
    ClaimNews verdict; /* a wait, until there is one */
    Result at_limit;
} Claim;

/* Returns SKIP_NONE once the slot is won. From then on, the run is ended if the fleet says so, or its lease runs out.
 */
Skip claim_slot(Claim *claim, Supervisor *s, KeeperLink *session, char **ret_detail);

static inline bool claim_is_won(const Claim *claim) {
    return claim->verdict.step == CLAIM_WON;
}

/* What the win adds to the job's environment. */
char **claim_variables(const Claim *claim);

/* Before the outcome is recorded: makes the ledger's `trouble` the fleet's, unless only this host has some. */
void claim_borrow_trouble(const Claim *claim, Trouble *trouble);
/* Afterwards: tells the fleet how the run has ended, or why it has not started, and hands `trouble` back. */
void claim_end(Claim *claim, Skip skip, Trouble *trouble);
