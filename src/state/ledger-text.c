/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The ledger as lines of a key and its values. */

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"
#include "state/ledger.h"

#define LEDGER_MAGIC "crontimer-ledger"
#define LEDGER_VERSION 1
#define USEC_MAX (INSTANT_MAX * USEC_PER_SEC)

static void put_run(Buffer *out, const char *key, const Run *run) {
    buffer_printf(out, "%s %" PRIi64 " %u %s %i %" PRIi64 " %" PRIi64 " %" PRIi64 " %s %i %u\n", key,
                  (int64_t)run->slot, run->round, trigger_to_string(run->trigger), run->pid, run->started,
                  run->lateness, run->duration, result_to_string(run->result), run->status, run->overlaps);
}

void ledger_format(const Ledger *ledger, Buffer *out) {
    buffer_printf(out,
                  LEDGER_MAGIC " %i\nseen " SD_ID128_FORMAT_STR " %" PRIi64 " %" PRIi64 " %" PRIi64 " %" PRIi64 "\n",
                  LEDGER_VERSION, SD_ID128_FORMAT_VAL(ledger->boot), ledger->seen.realtime, ledger->seen.monotonic,
                  ledger->taken, ledger->ended);
    buffer_printf(out, "watermark %" PRIi64 " %u\n", (int64_t)ledger->watermark, ledger->steps);
    FOREACH_ARRAY(span, ledger->spans, ledger->n_spans)
        buffer_printf(out, "span %" PRIi64 " %" PRIi64 "\n", (int64_t)span->first, (int64_t)span->last);
    FOREACH_ARRAY(run, ledger->open, ledger->n_open)
        put_run(out, "open", run);
    if (ledger->last.result != RESULT_NONE)
        put_run(out, "last", &ledger->last);
    if (ledger->skipped.reason != SKIP_NONE)
        buffer_printf(out, "skipped %" PRIi64 " %" PRIi64 " %s\n", (int64_t)ledger->skipped.first,
                      (int64_t)ledger->skipped.last, skip_to_string(ledger->skipped.reason));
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
    } else if (streq(key, "last"))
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

int ledger_parse(char *text, Ledger *ret) {
    Words words = {.rest = strsep(&text, "\n")};
    _cleanup_(ledger_done) Ledger ledger = {};

    if (!streq(next_word(&words), LEDGER_MAGIC))
        return -EBADMSG;
    if (next_count(&words) != LEDGER_VERSION)
        return words.bad ? -EBADMSG : -EPROTONOSUPPORT;

    /* The file is rewritten in place, so what follows "end" is left from a longer record. */
    while (text && !words.bad && !words.rest) {
        words.rest = strsep(&text, "\n");

        const char *key = next_word(&words);
        if (streq(key, "end")) {
            ledger_done(ret);
            *ret = TAKE_VALUE(ledger, (Ledger){});
            return 0;
        }
        read_line(&words, key, &ledger);
    }
    return -EBADMSG;
}
