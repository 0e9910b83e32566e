/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The timer only wakes the runner; the gate decides. It is pure: what it needs to know is passed in, and what it
 * decides is in the ledger and the verdict. */

#include "gate/clock-step.h"
#include "state/ledger.h"
#include "state/store.h"

/* A start this soon after a free slot is taken for the timer's without asking PID 1. */
#define PROMPT_SECONDS 10

/* As a kick's `since`: the service is to start, but make up nothing. */
#define KICK_TO_LOOK 0

typedef enum Cause {
    CAUSE_UNKNOWN,
    CAUSE_TIMER,
    CAUSE_MANUAL,
    CAUSE_KICK,
    CAUSE_LOOK, /* the runner holds the service for another reason, so the timer cannot start it */
} Cause;

typedef struct Wake {
    Moment now;
    sd_id128_t boot;
    Cause cause;
    time_t since;         /* for CAUSE_KICK and CAUSE_LOOK: only starts after this are the runner's to make */
    usec_t timer_started; /* for CAUSE_TIMER, on the monotonic clock; or 0 */
    usec_t last_step;     /* the clock's latest step in this boot, or 0 if none is known */
    time_t timer_fired;   /* as PID 1 told the service, which may be stale; or 0 */
} Wake;

typedef enum Decision {
    DECISION_NOTHING,
    DECISION_ASK, /* who started the service matters; call again with the cause */
    DECISION_MANUAL,
    DECISION_SKIP,
    DECISION_START,
} Decision;

typedef struct Verdict {
    Decision decision;
    Run run;
    Skip reason;
    time_t window_start;
    Skipped passed[3]; /* earlier slots that nobody dealt with; the reason is SKIP_NONE where there are none */
    bool more;         /* another slot is due: call again as a kick since this one's start */
} Verdict;

/* Leaves the ledger as it was if it returns DECISION_ASK. */
Verdict gate_decide(const Job *job, const Arming *arming, const Wake *wake, Ledger *ledger);

/* Where the window that ends at `slot` begins. */
time_t gate_window_start(const Job *job, const Ledger *ledger, time_t slot);
