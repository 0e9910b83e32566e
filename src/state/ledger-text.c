/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The ledger as lines of a key and its values. */

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "state/ledger.h"

#define LEDGER_MAGIC "crontimer-ledger"
#define USEC_MAX (INSTANT_MAX * USEC_PER_SEC)

static void put_run(Buffer *out, unsigned version, const char *key, const Run *run) {
    Trigger trigger = version > 1 || run->trigger <= TRIGGER_REPEAT ? run->trigger : TRIGGER_MANUAL;
    Result result = version > 1 || run->result <= RESULT_REFUSED ? run->result
                    : run->result == RESULT_IDLE                 ? RESULT_SUCCESS
                                                                 : RESULT_SIGNAL;

    buffer_printf(out, "%s %" PRIi64 " %u %s %i %" PRIi64 " %" PRIi64 " %" PRIi64 " %s %i %u\n", key,
                  (int64_t)run->slot, run->round, trigger_to_string(trigger), run->pid, run->started, run->lateness,
                  run->duration, result_to_string(result), run->status, run->overlaps);
    if (version > 1 && run->leader != 0 && run->result == RESULT_NONE)
        buffer_printf(out, "leader %i %" PRIu64 "\n", run->leader, run->leader_birth);
    if (version > 1 && run->turn != 0 && run->result == RESULT_NONE)
        buffer_printf(out, "turn %" PRIi64 "\n", run->turn);
}

static void put_successes(Buffer *out, const Ledger *ledger) {
    if (ledger->known_after != 0)
        buffer_printf(out, "known %" PRIi64 "\n", (int64_t)ledger->known_after);
    FOREACH_ARRAY(window, ledger->successes, ledger->n_successes)
        buffer_printf(out, "done %" PRIi64 " %" PRIi64 "\n", (int64_t)window->after, (int64_t)window->until);
}

static void put_trouble(Buffer *out, const Trouble *trouble) {
    if (trouble->latest != 0)
        buffer_printf(out, "trouble %" PRIi64 " %" PRIi64 " %" PRIi64 " %u %u\n", (int64_t)trouble->since,
                      (int64_t)trouble->latest, (int64_t)trouble->told, trouble->count, trouble->relapses);
}

static void put_backlog(Buffer *out, const Ledger *ledger) {
    const Backfill *b = &ledger->backfill;

    FOREACH_ARRAY(window, ledger->owed, ledger->n_owed)
        buffer_printf(out, "owed %" PRIi64 " %" PRIi64 "\n", (int64_t)window->after, (int64_t)window->until);
    if (b->state != BACKFILL_NONE)
        buffer_printf(out, "backfill %i %" PRIi64 " %" PRIi64 " %" PRIi64 " %i %i %u %u %u %u\n", b->state,
                      (int64_t)b->range.after, (int64_t)b->range.until, (int64_t)b->reached, b->all, b->held,
                      b->parallel, b->n_planned, b->n_started, b->n_good);
}

void ledger_format(const Ledger *ledger, Buffer *out) {
    unsigned version = ledger->version ?: LEDGER_VERSION;

    buffer_printf(out,
                  LEDGER_MAGIC " %u\nseen " SD_ID128_FORMAT_STR " %" PRIi64 " %" PRIi64 " %" PRIi64 " %" PRIi64 "\n",
                  version, SD_ID128_FORMAT_VAL(ledger->boot), ledger->seen.realtime, ledger->seen.monotonic,
                  ledger->taken, ledger->ended);
    buffer_printf(out, "watermark %" PRIi64 " %u\n", (int64_t)ledger->watermark, ledger->steps);
    FOREACH_ARRAY(span, ledger->spans, ledger->n_spans)
        buffer_printf(out, "span %" PRIi64 " %" PRIi64 "\n", (int64_t)span->first, (int64_t)span->last);
    FOREACH_ARRAY(run, ledger->open, ledger->n_open)
        put_run(out, version, "open", run);
    if (ledger->last.result != RESULT_NONE)
        put_run(out, version, "last", &ledger->last);
    if (ledger->skipped.reason != SKIP_NONE && (version > 1 || ledger->skipped.reason <= SKIP_ACCOUNT))
        buffer_printf(out, "skipped %" PRIi64 " %" PRIi64 " %s\n", (int64_t)ledger->skipped.first,
                      (int64_t)ledger->skipped.last, skip_to_string(ledger->skipped.reason));
    if (version > 1) {
        put_successes(out, ledger);
        put_backlog(out, ledger);
        put_trouble(out, &ledger->trouble);
    }
    if (ledger->unreported != 0)
        buffer_printf(out, "unreported %i\n", ledger->unreported);
    buffer_printf(out, "success %" PRIi64 " %" PRIi64 "\nholdup %i\ncounts %" PRIu64 " %" PRIu64 " %" PRIu64 "\nend\n",
                  (int64_t)ledger->last_success, ledger->usual_duration, ledger->holdup_reported, ledger->n_runs,
                  ledger->n_failures, ledger->n_skips);
}

typedef struct Words {
    char *rest;
    bool bad;
} Words;

static const char *next_word(Words *words) {
    const char *word = strsep(&words->rest, " ");

    words->bad |= isempty(word);
    return word ?: "";
}

static int64_t next_between(Words *words, int64_t low, int64_t high) {
    char *end;
    int64_t value = strtoll(next_word(words), &end, 10);

    words->bad |= *end || value < low || value > high;
    return words->bad ? 0 : value;
}

static time_t next_time(Words *words) {
    return next_between(words, -INSTANT_MAX, INSTANT_MAX);
}

static usec_t next_usec(Words *words) {
    return next_between(words, -USEC_MAX, USEC_MAX);
}

static int next_count(Words *words) {
    return (int)next_between(words, 0, INT32_MAX);
}

static int next_name(Words *words, int (*from_string)(const char *)) {
    int value = from_string(next_word(words));

    words->bad |= value < 0;
    return MAX(value, 0);
}

static void read_run(Words *words, Run *run) {
    run->slot = next_time(words);
    run->round = (unsigned)next_count(words);
    run->trigger = (Trigger)next_name(words, trigger_from_string);
    run->pid = next_count(words);
    run->started = next_usec(words);
    run->lateness = next_usec(words);
    run->duration = next_usec(words);
    run->result = (Result)next_name(words, result_from_string);
    run->status = next_count(words);
    run->overlaps = (unsigned)next_count(words);
}

static void read_trouble(Words *words, Trouble *trouble) {
    trouble->since = next_time(words);
    trouble->latest = next_time(words);
    trouble->told = next_time(words);
    trouble->count = (unsigned)next_count(words);
    trouble->relapses = (unsigned)next_count(words);
}

static Window next_window(Words *words) {
    time_t after = next_time(words);

    return (Window){after, next_time(words)};
}

static void read_backfill(Words *words, Backfill *backfill) {
    backfill->state = (BackfillState)next_between(words, BACKFILL_GOING, BACKFILL_CANCELLED);
    backfill->range = next_window(words);
    backfill->reached = next_time(words);
    backfill->all = next_count(words);
    backfill->held = next_count(words);
    backfill->parallel = (unsigned)next_count(words);
    backfill->n_planned = (unsigned)next_count(words);
    backfill->n_started = (unsigned)next_count(words);
    backfill->n_good = (unsigned)next_count(words);
}

static void read_line(Words *words, const char *key, Ledger *ledger) {
    if (streq(key, "seen")) {
        words->bad |= sd_id128_from_string(next_word(words), &ledger->boot) < 0;
        ledger->seen.realtime = next_usec(words);
        ledger->seen.monotonic = next_usec(words);
        ledger->taken = next_usec(words);
        ledger->ended = next_usec(words);
    } else if (streq(key, "watermark")) {
        ledger->watermark = next_time(words);
        ledger->steps = (unsigned)next_count(words);
    } else if (streq(key, "span") && ledger->n_spans < LEDGER_SPANS_MAX) {
        ledger->spans[ledger->n_spans].first = next_time(words);
        ledger->spans[ledger->n_spans++].last = next_time(words);
    } else if (streq(key, "open")) {
        ARRAY_APPEND(ledger->open, ledger->n_open, (Run){});
        read_run(words, &ledger->open[ledger->n_open - 1]);
    } else if (streq(key, "leader") && ledger->n_open > 0) {
        ledger->open[ledger->n_open - 1].leader = next_count(words);
        ledger->open[ledger->n_open - 1].leader_birth = (uint64_t)next_between(words, 0, USEC_MAX);
    } else if (streq(key, "turn") && ledger->last.result != RESULT_NONE)
        (void)next_count(words); /* version 0.3.0 wrote one for a run that had ended while it waited */
    else if (streq(key, "turn") && ledger->n_open > 0)
        ledger->open[ledger->n_open - 1].turn = next_between(words, 0, INT32_MAX);
    else if (streq(key, "done") && ledger->n_successes < LEDGER_SUCCESSES_MAX)
        ARRAY_APPEND(ledger->successes, ledger->n_successes, next_window(words));
    else if (streq(key, "owed") && ledger->n_owed < LEDGER_OWED_MAX)
        ledger->owed[ledger->n_owed++] = next_window(words);
    else if (streq(key, "backfill"))
        read_backfill(words, &ledger->backfill);
    else if (streq(key, "known"))
        ledger->known_after = next_time(words);
    else if (streq(key, "trouble"))
        read_trouble(words, &ledger->trouble);
    else if (streq(key, "last"))
        read_run(words, &ledger->last);
    else if (streq(key, "skipped")) {
        ledger->skipped.first = next_time(words);
        ledger->skipped.last = next_time(words);
        ledger->skipped.reason = (Skip)next_name(words, skip_from_string);
    } else if (streq(key, "success")) {
        ledger->last_success = next_time(words);
        ledger->usual_duration = next_usec(words);
    } else if (streq(key, "holdup"))
        ledger->holdup_reported = next_count(words);
    else if (streq(key, "unreported"))
        ledger->unreported = (int)next_between(words, 0, UINT8_MAX);
    else if (streq(key, "counts")) {
        ledger->n_runs = (uint64_t)next_between(words, 0, USEC_MAX);
        ledger->n_failures = (uint64_t)next_between(words, 0, USEC_MAX);
        ledger->n_skips = (uint64_t)next_between(words, 0, USEC_MAX);
    } else
        words->bad = true;
}

/* Of the slots that succeeded, it knew only the latest. */
static void migrate_version_1(Ledger *ledger) {
    ledger->known_after = ledger->watermark;
    if (ledger->last_success != 0)
        ledger_note_success(ledger, (Window){ledger->last_success, ledger->last_success}, INSTANT_MAX);
}

int ledger_parse(char *text, Ledger *ret) {
    Words words = {.rest = strsep(&text, "\n")};
    _cleanup_(ledger_done) Ledger ledger = {};

    if (!streq(next_word(&words), LEDGER_MAGIC))
        return -EBADMSG;
    ledger.version = (unsigned)next_count(&words);
    if (ledger.version == 0 || ledger.version > LEDGER_VERSION)
        return ledger.version == 0 ? -EBADMSG : -EPROTONOSUPPORT;

    /* The file is rewritten in place, so what follows "end" is left from a longer record. */
    while (text && !words.bad && !words.rest) {
        words.rest = strsep(&text, "\n");

        const char *key = next_word(&words);
        if (streq(key, "end")) {
            if (ledger.version == 1)
                migrate_version_1(&ledger);
            ledger_done(ret);
            *ret = TAKE_VALUE(ledger, (Ledger){});
            return 0;
        }
        read_line(&words, key, &ledger);
    }
    return -EBADMSG;
}
