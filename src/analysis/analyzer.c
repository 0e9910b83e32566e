/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <inttypes.h>

#include "analysis/analyzer.h"
#include "base/alloc.h"
#include "base/capture.h"
#include "base/strv.h"
#include "base/text.h"

/* Two days of a timer that elapses each second fit. */
#define REPLY_MAX (64U << 20)

struct Reply {
    Reply *next;
    int result;
    Buffer text;
};

void analyzer_done(Analyzer *analyzer) {
    for (Reply *reply; (reply = analyzer->replies); free(reply)) {
        analyzer->replies = reply->next;
        buffer_done(&reply->text);
    }
    map_done(&analyzer->by_question);
}

static int ask(Analyzer *analyzer, const Zone *zone, const char *const *argv, const char **ret) {
    _cleanup_free_ char *variable = streq(zone_name(zone), "localtime")
                                        ? text_join("TZ=:", analyzer->root ?: "", "/etc/localtime", NULL)
                                        : text_join("TZ=", zone_name(zone), NULL);
    _cleanup_(buffer_done) Buffer question = {};

    if (analyzer->error < 0)
        return analyzer->error;

    buffer_puts(&question, variable);
    STRV_FOREACH(word, argv)
        buffer_printf(&question, "\n%s", *word);

    Reply *reply = map_get(&analyzer->by_question, question.data);
    if (!reply) {
        reply = xcalloc(1, sizeof(Reply));
        reply->next = analyzer->replies;
        *map_slot(&analyzer->by_question, question.data) = analyzer->replies = reply;
        reply->result = capture_program(argv, WORDS(variable, "LC_ALL=C"), REPLY_MAX, &reply->text);
    }
    if (reply->result == -E2BIG)
        return -EINVAL;
    if (reply->result < 0 || reply->result > EXIT_FAILURE)
        return analyzer->error = reply->result < 0 ? reply->result : -EPROTO;
    *ret = reply->text.data ?: "";
    return reply->result == EXIT_SUCCESS ? 0 : -EINVAL;
}

static int value_after(Analyzer *analyzer, const char *text, const char *label, char **ret) {
    const char *found = strstr(text, label);

    if (!found)
        return analyzer->error = -EPROTO;
    found += strlen(label);
    *ret = xstrndup(found, strcspn(found, "\n"));
    return 0;
}

int analyzer_normalize(Analyzer *analyzer, const char *expression, const Zone *host_zone, char **ret) {
    const char *text = "";

    int r = ask(analyzer, host_zone, WORDS("systemd-analyze", "calendar", "--iterations=0", "--", expression), &text);
    return r < 0 ? r : value_after(analyzer, text, "Normalized form: ", ret);
}

int analyzer_elapses(Analyzer *analyzer, const char *expression, const Zone *zone, time_t after, size_t count,
                     Instants *out) {
    _cleanup_free_ char *base = xasprintf("--base-time=@%" PRIi64, (int64_t)MAX(after, 0));
    _cleanup_free_ char *iterations = xasprintf("--iterations=%zu", count);
    const char *text = "";

    int r = ask(analyzer, zone, WORDS("systemd-analyze", "calendar", base, iterations, "--", expression), &text);
    if (r < 0)
        return r;

    /* Each time is shown in UTC exactly once, under labels that differ between versions. */
    for (const char *value = text; (value = strstr(value, ": ")); value++) {
        struct tm tm = {};
        const char *rest = strptime(value, ": %a %Y-%m-%d %H:%M:%S", &tm);

        if (rest && startswith(rest, " UTC\n"))
            instants_add(out, days_from_date(tm.tm_year + 1900, tm.tm_mon + 1, tm.tm_mday) * SEC_PER_DAY +
                                  tm.tm_hour * SEC_PER_HOUR + tm.tm_min * SEC_PER_MINUTE + tm.tm_sec);
    }
    return 0;
}

int analyzer_span(Analyzer *analyzer, const char *text, time_t *ret) {
    _cleanup_free_ char *number = NULL;
    const char *reply = "";

    int r = ask(analyzer, zone_utc(), WORDS("systemd-analyze", "timespan", "--", text), &reply);
    if (r >= 0)
        r = value_after(analyzer, reply, " us: ", &number);
    if (r >= 0)
        *ret = (time_t)(MIN(strtoull(number, NULL, 10), DURATION_MAX * USEC_PER_SEC) + USEC_PER_SEC - 1) / USEC_PER_SEC;
    return r;
}
