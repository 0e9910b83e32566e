/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <string.h>

#include "base/alloc.h"
#include "state/ledger.h"

void ledger_done(Ledger *ledger) {
    free(ledger->open);
    free(ledger->successes);
    *ledger = (Ledger){};
}

bool ledger_slot_was_taken(const Ledger *ledger, time_t slot) {
    FOREACH_ARRAY(span, ledger->spans, ledger->n_spans)
        if (slot >= span->first && slot <= span->last)
            return true;
    return false;
}

/* Joining only ever marks more slots as taken, so no run id can come twice through it. */
static void join_closest_spans(Ledger *ledger) {
    Span *spans = ledger->spans;
    size_t keep = 0, drop = 1;
    time_t smallest = INT64_MAX;

    for (size_t i = 0; i < ledger->n_spans; i++)
        for (size_t j = i + 1; j < ledger->n_spans; j++) {
            time_t gap = MAX(spans[i].first, spans[j].first) - MIN(spans[i].last, spans[j].last);

            if (gap < smallest) {
                smallest = gap;
                keep = i;
                drop = j;
            }
        }

    spans[keep] = (Span){MIN(spans[keep].first, spans[drop].first), MAX(spans[keep].last, spans[drop].last)};
    spans[drop] = spans[--ledger->n_spans];
}

static void add_to_spans(Ledger *ledger, time_t previous, time_t slot) {
    FOREACH_ARRAY(span, ledger->spans, ledger->n_spans)
        if (span->last >= previous && span->last < slot) {
            span->last = slot;
            return;
        }

    if (ledger->n_spans == LEDGER_SPANS_MAX)
        join_closest_spans(ledger);
    ledger->spans[ledger->n_spans++] = (Span){slot, slot};
}

void ledger_rewind(Ledger *ledger, time_t watermark) {
    if (watermark < ledger->watermark) {
        ledger->steps++;
        ledger->watermark = watermark;
    }
}

unsigned ledger_take_slot(Ledger *ledger, time_t previous, time_t slot) {
    /* While `steps` stays the same, slots only go up. */
    ledger_rewind(ledger, slot - 1);
    ledger->watermark = slot;
    if (ledger_slot_was_taken(ledger, slot))
        return ledger->steps;

    add_to_spans(ledger, previous, slot);
    return 0;
}

static size_t find_open(const Ledger *ledger, pid_t pid) {
    size_t i = 0;

    while (i < ledger->n_open && ledger->open[i].pid != pid)
        i++;
    return i;
}

void ledger_put_open(Ledger *ledger, const Run *run) {
    size_t i = find_open(ledger, run->pid);

    if (i < ledger->n_open)
        ledger->open[i] = *run;
    else
        ARRAY_APPEND(ledger->open, ledger->n_open, *run);
}

void ledger_remove_open(Ledger *ledger, pid_t pid) {
    size_t i = find_open(ledger, pid);

    if (i < ledger->n_open)
        memmove(ledger->open + i, ledger->open + i + 1, (--ledger->n_open - i) * sizeof(Run));
}

void ledger_end_run(Ledger *ledger, const Run *run, Moment now) {
    const Run ended = *run; /* it may be one of the open ones */

    run = &ended;
    /* A try by hand that was given up says nothing about the failure that it was to mend, nor an old slot about today.
     */
    bool given_up =
        run->result == RESULT_STOPPED && !trigger_is_scheduled(run->trigger) && result_is_failure(ledger->last.result);
    bool for_the_past = (run->trigger == TRIGGER_BACKFILL || run->trigger == TRIGGER_CATCH_UP) &&
                        ledger->last.result != RESULT_NONE && trigger_has_slot(ledger->last.trigger) &&
                        run->slot < ledger->last.slot && ledger->last.slot <= ledger->watermark;

    if (run->trigger == TRIGGER_BACKFILL) {
        ledger->backfill.n_good += run->result == RESULT_SUCCESS || run->result == RESULT_IDLE;
        if (run->result == RESULT_STOPPED && ledger->backfill.state == BACKFILL_GOING)
            ledger->backfill.state = BACKFILL_CANCELLED;
    }
    if (!given_up && !for_the_past)
        ledger->last = *run;
    ledger_remove_open(ledger, run->pid);
    ledger->ended = now.monotonic;
    ledger->holdup_reported = false;
    ledger->n_runs++;
    ledger->n_failures += result_is_failure(run->result);
    if (run->result != RESULT_SUCCESS)
        return;

    ledger->unreported = 0;
    ledger->usual_duration =
        ledger->usual_duration == 0 ? run->duration : (3 * ledger->usual_duration + run->duration) / 4;
}

void ledger_note_success(Ledger *ledger, Window window, time_t now) {
    Window *old = TAKE_PTR(ledger->successes);
    size_t n_old = TAKE_VALUE(ledger->n_successes, 0), i = 0;

    /* Runs may end out of order. A success in the future is from a wrong clock. */
    if (window.until > ledger->last_success || ledger->last_success > now)
        ledger->last_success = window.until;

    window.after = MIN(window.after, window.until - 1);
    for (; i < n_old && old[i].until < window.after; i++)
        ARRAY_APPEND(ledger->successes, ledger->n_successes, old[i]);
    for (; i < n_old && old[i].after <= window.until; i++)
        window = (Window){MIN(window.after, old[i].after), MAX(window.until, old[i].until)};
    ARRAY_APPEND(ledger->successes, ledger->n_successes, window);
    for (; i < n_old; i++)
        ARRAY_APPEND(ledger->successes, ledger->n_successes, old[i]);
    free(old);

    if (ledger->n_successes > LEDGER_SUCCESSES_MAX) {
        ledger->known_after = MAX(ledger->known_after, ledger->successes[0].until);
        memmove(ledger->successes, ledger->successes + 1, --ledger->n_successes * sizeof(Window));
    }
}

bool ledger_slot_succeeded(const Ledger *ledger, time_t slot) {
    FOREACH_ARRAY(window, ledger->successes, ledger->n_successes)
        if (slot > window->after && slot <= window->until)
            return true;
    return false;
}

time_t ledger_last_success(const Ledger *ledger, Window window) {
    if (ledger->last_success <= window.until)
        return ledger->last_success;

    for (size_t i = ledger->n_successes; i-- > 0;)
        if (ledger->successes[i].after < window.after)
            return MIN(ledger->successes[i].until, window.after);
    return 0;
}

void ledger_note_skipped(Ledger *ledger, Skipped skipped) {
    ledger->skipped = skipped;
    ledger->n_skips++;
}
