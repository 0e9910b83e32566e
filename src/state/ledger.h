/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* A job's memory: which slots are used up, what is running, and how the last run went. This file holds the record and
 * its text; ledger-file.h keeps it on disk. docs/internals/state.md describes the format. */

#include <systemd/sd-id128.h>

#include "base/buffer.h"
#include "state/run.h"
#include "state/trouble.h"

#define LEDGER_VERSION 2
#define LEDGER_SPANS_MAX 12
/* A year of a daily job that fails every other day takes 183. */
#define LEDGER_SUCCESSES_MAX 400

typedef struct Span {
    time_t first, last;
} Span;

/* The time after `after`, up to and including `until`. A slot's window reaches back to the slot before it. */
typedef struct Window {
    time_t after, until;
} Window;

typedef enum BackfillState {
    BACKFILL_NONE,
    BACKFILL_GOING,
    BACKFILL_DONE, /* no slot is left to start */
    BACKFILL_CANCELLED,
} BackfillState;

/* The latest `crontimer backfill`. */
typedef struct Backfill {
    BackfillState state;
    Window range;
    time_t reached; /* slots up to here have been looked at */
    bool all;
    bool held; /* the job was paused when it began, so a pause does not cancel it */
    unsigned parallel, n_planned, n_started, n_good;
} Backfill;

#define LEDGER_OWED_MAX 8

typedef struct Ledger {
    unsigned version; /* of its text; 0 stands for the latest */

    /* The last wake, from which the next one can tell a step of the clock. */
    sd_id128_t boot;
    Moment seen;
    /* On the monotonic clock of `boot`, or 0: the last slot taken, and the last end of a run. */
    usec_t taken, ended;

    time_t watermark; /* slots up to here are dealt with; 0 for none */
    unsigned steps;   /* how often the watermark was moved back */
    /* Stretches of consecutive slots that were taken, in no order. */
    Span spans[LEDGER_SPANS_MAX];
    size_t n_spans;

    time_t last_success;
    Window *successes; /* the windows of the slots that succeeded, in order, and joined where they touch */
    size_t n_successes;
    time_t known_after;           /* of slots up to here, `successes` may lack some */
    Window owed[LEDGER_OWED_MAX]; /* the slots that PERSISTENT=all has yet to make up, oldest first */
    size_t n_owed;
    Backfill backfill;

    Run *open; /* waiting or running, oldest first */
    size_t n_open;
    Run last;        /* the last one to end */
    Skipped skipped; /* the last slots that were not run */
    usec_t usual_duration;
    bool holdup_reported;
    Trouble trouble;
    int unreported; /* the exit status of a run that failed outside the service, until the service has failed for it */
    uint64_t n_runs, n_failures, n_skips;
} Ledger;

void ledger_done(Ledger *ledger);

/* In the ledger's `version`. Version 1 leaves out what it has no words for. */
void ledger_format(const Ledger *ledger, Buffer *out);
/* Changes `text`, and replaces `ret`. -EBADMSG if it is damaged, -EPROTONOSUPPORT if a later version wrote it. */
int ledger_parse(char *text, Ledger *ret);

bool ledger_slot_was_taken(const Ledger *ledger, time_t slot);
/* Uses up the slot that follows `previous`. Returns the round for its run id, which no earlier run of that slot had. */
unsigned ledger_take_slot(Ledger *ledger, time_t previous, time_t slot);
/* After a step of the clock: slots after `watermark` are due, whatever was taken before. */
void ledger_rewind(Ledger *ledger, time_t watermark);

/* Adds the run, or updates the one with its PID. */
void ledger_put_open(Ledger *ledger, const Run *run);
void ledger_remove_open(Ledger *ledger, pid_t pid);
/* Moves a run from the open ones to `last`. */
void ledger_end_run(Ledger *ledger, const Run *run, Moment now);
void ledger_note_success(Ledger *ledger, Window window, time_t now);
bool ledger_slot_succeeded(const Ledger *ledger, time_t slot);
/* For CRONTIMER_LAST_SUCCESS: the latest slot that succeeded and is not after this window, or 0. */
time_t ledger_last_success(const Ledger *ledger, Window window);
void ledger_note_skipped(Ledger *ledger, Skipped skipped);
