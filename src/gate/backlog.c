/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <string.h>

#include "gate/backlog.h"

static bool next_slot(const Job *job, Window window, time_t *ret) {
    time_t start;

    if (!schedule_has_slots(&job->schedule) || job_next(job, window.after + job->schedule.delay, &start) < 0)
        return false;
    *ret = start - job->schedule.delay;
    return *ret <= window.until;
}

static time_t last_slot(const Job *job, time_t until) {
    time_t start = until + job->schedule.delay;

    (void)job_previous(job, start, &start);
    return start - job->schedule.delay;
}

bool backlog_owes_missed(const Job *job) {
    return job->options.persistent && job->options.persistent_all && schedule_has_slots(&job->schedule);
}

/* Notes a past slot as taken, so that it gets another run id if the clock brings it round again. Returns its round. */
static unsigned use_up(const Job *job, Ledger *ledger, time_t slot) {
    time_t watermark = TAKE_VALUE(ledger->watermark, 0);
    unsigned round = ledger_take_slot(ledger, last_slot(job, slot - 1), slot);

    ledger->watermark = watermark;
    return round;
}

void backlog_follow_rewind(Ledger *ledger) {
    while (ledger->n_owed > 0 && ledger->owed[ledger->n_owed - 1].after >= ledger->watermark)
        ledger->n_owed--;
    FOREACH_ARRAY(window, ledger->owed, ledger->n_owed)
        window->until = MIN(window->until, ledger->watermark);
}

Skipped backlog_owe(const Job *job, Ledger *ledger, Skipped lost) {
    Window *newest = ledger->n_owed > 0 ? &ledger->owed[ledger->n_owed - 1] : NULL;
    time_t dropped = lost.last, between;

    for (unsigned n = 0; n < CATCH_UP_SLOTS_MAX && dropped >= lost.first; n++)
        dropped = last_slot(job, dropped - 1);

    Window window = {MAX(dropped, lost.first - 1), lost.last};
    if (newest && newest->until <= window.after && !next_slot(job, (Window){newest->until, window.after}, &between))
        newest->until = window.until;
    else if (ledger->n_owed < LEDGER_OWED_MAX && (!newest || newest->until <= window.after))
        ledger->owed[ledger->n_owed++] = window;
    else {
        (void)use_up(job, ledger, lost.last);
        return lost;
    }
    return dropped >= lost.first ? (Skipped){lost.first, dropped, lost.reason} : (Skipped){};
}

/* Drops the stretches that are used up. One that lies ahead is from a wrong clock, and its slots will come. */
static bool oldest_owed(const Job *job, Ledger *ledger, time_t now, time_t *ret) {
    while (ledger->n_owed > 0 && (!job->options.persistent_all || !next_slot(job, ledger->owed[0], ret) || *ret > now))
        memmove(ledger->owed, ledger->owed + 1, --ledger->n_owed * sizeof(Window));
    return ledger->n_owed > 0;
}

Skipped backlog_give_up(const Job *job, Ledger *ledger, Skip hold, time_t now) {
    time_t too_old = job->options.deadline != 0 ? now - job->options.deadline - job->schedule.delay : 0, first;

    if (hold != SKIP_NONE && ledger->backfill.state == BACKFILL_GOING && !ledger->backfill.held)
        ledger->backfill.state = BACKFILL_CANCELLED;
    if (!oldest_owed(job, ledger, now, &first) || (hold == SKIP_NONE && first > too_old))
        return (Skipped){};

    Window *window = &ledger->owed[0];
    window->after = hold != SKIP_NONE ? window->until : MIN(window->until, too_old);

    time_t last = last_slot(job, window->after);
    (void)use_up(job, ledger, last);
    return (Skipped){first, last, hold ?: SKIP_DEADLINE};
}

bool backlog_owes_slot(const Ledger *ledger, time_t slot) {
    FOREACH_ARRAY(window, ledger->owed, ledger->n_owed)
        if (slot > window->after && slot <= window->until)
            return true;
    return false;
}

static bool is_under_way(const Ledger *ledger, time_t slot) {
    FOREACH_ARRAY(run, ledger->open, ledger->n_open)
        if (run->result == RESULT_NONE && trigger_has_slot(run->trigger) && run->slot == slot)
            return true;
    return backlog_owes_slot(ledger, slot);
}

bool backfill_next(const Job *job, const Ledger *ledger, const Backfill *backfill, const Except *except, time_t after,
                   time_t *ret) {
    for (; next_slot(job, (Window){after, backfill->range.until}, ret); after = *ret)
        if ((backfill->all || !ledger_slot_succeeded(ledger, *ret)) && !is_under_way(ledger, *ret) &&
            !except_skips(except, job, *ret))
            return true;
    return false;
}

bool backlog_is_empty(const Ledger *ledger) {
    return ledger->n_owed == 0 && ledger->backfill.state != BACKFILL_GOING;
}

bool backlog_has_run(const Job *job, const Run *run) {
    return run->trigger == TRIGGER_BACKFILL ||
           (run->trigger == TRIGGER_CATCH_UP && job->options.persistent_all && schedule_has_slots(&job->schedule));
}

/* Where runs must not overlap, today's slots and a person's runs go first. */
bool backlog_has_room(const Job *job, const Ledger *ledger, const Run *starting) {
    bool alone = job->options.overlap != OVERLAP_ALLOW;
    unsigned going = starting && (alone || backlog_has_run(job, starting));

    FOREACH_ARRAY(run, ledger->open, ledger->n_open)
        going += alone || backlog_has_run(job, run);
    return !backlog_is_empty(ledger) && going < (alone || ledger->n_owed > 0 ? 1 : MAX(ledger->backfill.parallel, 1));
}

static bool take_owed(const Job *job, Ledger *ledger, const Except *except, usec_t now, Run *ret) {
    for (time_t slot; oldest_owed(job, ledger, now / USEC_PER_SEC, &slot);) {
        unsigned round = use_up(job, ledger, slot);

        ledger->owed[0].after = slot;
        if (!except_skips(except, job, slot) && !ledger_slot_succeeded(ledger, slot)) {
            usec_t lateness = now - (slot + job->schedule.delay) * USEC_PER_SEC;

            *ret = (Run){.slot = slot, .round = round, .trigger = TRIGGER_CATCH_UP, .lateness = lateness};
            return true;
        }
    }
    return false;
}

static bool take_backfill(const Job *job, Ledger *ledger, const Except *except, time_t *ret) {
    Backfill *backfill = &ledger->backfill;

    if (backfill->state != BACKFILL_GOING)
        return false;
    if (!backfill_next(job, ledger, backfill, except, backfill->reached, ret)) {
        backfill->state = BACKFILL_DONE;
        return false;
    }
    backfill->reached = *ret;
    backfill->n_started++;
    return true;
}

bool backlog_take(const Job *job, Ledger *ledger, const Except *except, usec_t now, Run *ret) {
    time_t slot;

    if (!backlog_has_room(job, ledger, /* starting= */ NULL))
        return false;
    if (take_owed(job, ledger, except, now, ret))
        return true;
    if (!take_backfill(job, ledger, except, &slot))
        return false;
    *ret = (Run){.slot = slot, .trigger = TRIGGER_BACKFILL};
    return true;
}
