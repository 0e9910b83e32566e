/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* What a pass decides: which job each line was, from when its starts count, and what is to be done for it. It is pure:
 * all that it needs to know is in the Situation. */

#include "apply/pending.h"
#include "crontab/host.h"
#include "state/ledger.h"
#include "state/store.h"

/* A job whose line is back within the first loses no slot. Within the second it is still the same job: the slots in
 * between are recorded, and made up if it is PERSISTENT. */
#define AWAY_BRIEFLY (SEC_PER_MINUTE * USEC_PER_SEC)
#define AWAY_MAX (SEC_PER_HOUR * USEC_PER_SEC)

/* In the order in which lines are matched to them. */
typedef enum Whereabouts {
    WAS_SCHEDULED,
    WAS_AWAY,
    WAS_IN_LAST_BOOT,
    N_WHEREABOUTS,
} Whereabouts;

typedef enum Fate {
    FATE_FORGOTTEN,
    FATE_MATCHED,
    FATE_AWAY,
    /* Away, but its units stay: the timer of a job that rests between runs would count from its own new start. */
    FATE_LINGERING,
} Fate;

typedef struct OldJob {
    StoredJob *stored;
    Whereabouts was;
    usec_t left; /* for WAS_AWAY, on the monotonic clock */
    Fate fate;   /* set by changes_decide() */
} OldJob;

typedef struct Situation {
    Moment began;
    const Host *host;
    const Snapshot *snapshot;
    Markers markers;
    OldJob *old;
    size_t n_old;
    /* Fills in the job's ledger, or leaves it empty. */
    void (*peek)(const char *name, Ledger *ret);
} Situation;

typedef struct Change {
    const Job *job;
    const OldJob *before; /* NULL for a new job, and for a settled one */
    Arming arming;
    bool settled; /* it is as the last pass left it, which is no old job of the situation then */
    bool booting; /* this is its first pass of the boot */
    bool rearmed; /* it has a schedule that it did not have */
    bool redrawn; /* by no more than another random delay or "~" */
    Pending pending;

    /* For the steps that carry it out. */
    Buffer encoded;
    bool plain, stored, drop_ins_changed, timer_ready;
} Change;

/* Returns one for each of the host's jobs. */
Change *changes_new(const Situation *situation);
/* For those that are not settled. */
void changes_decide(Situation *situation, Change *changes);

static inline bool change_is_rename(const Change *change) {
    return change->before && strcmp(change->before->stored->job.name, change->job->name) != 0;
}

typedef enum Kick {
    KICK_NONE,
    KICK_NOW,
    KICK_LATER, /* ask again in a later pass */
} Kick;

/* Whether a job whose timer has just been started has a start to make that the timer will not. Sets the instant after
 * which starts are to be made. */
Kick change_wants_kick(const Change *change, const Ledger *ledger, Moment now, sd_id128_t boot, bool clock_in_doubt,
                       time_t *ret_since);
