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
    else
        return lost;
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
    return (Skipped){first, last_slot(job, window->after), hold ?: SKIP_DEADLINE};
}

static bool is_under_way(const Ledger *ledger, time_t slot) {
    FOREACH_ARRAY(run, ledger->open, ledger->n_open)
        if (run->result == RESULT_NONE && trigger_has_slot(run->trigger) && run->slot == slot)
            return true;
    FOREACH_ARRAY(window, ledger->owed, ledger->n_owed)
        if (slot > window->after && slot <= window->until)
            return true;
    return false;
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

static bool take_owed(const Job *job, Ledger *ledger, const Except *except, time_t now, time_t *ret) {
    while (oldest_owed(job, ledger, now, ret)) {
        ledger->owed[0].after = *ret;
        if (!except_skips(except, job, *ret) && !ledger_slot_succeeded(ledger, *ret))
            return true;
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
    if (take_owed(job, ledger, except, now / USEC_PER_SEC, &slot))
        *ret = (Run){
            .slot = slot, .trigger = TRIGGER_CATCH_UP, .lateness = now - (slot + job->schedule.delay) * USEC_PER_SEC};
    else if (take_backfill(job, ledger, except, &slot))
        *ret = (Run){.slot = slot, .trigger = TRIGGER_BACKFILL};
    else
        return false;
    return true;
}
