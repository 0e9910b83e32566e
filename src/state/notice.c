/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/digest.h"
#include "base/printable.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/targets.h"
#include "state/notice.h"

#define TEXT_MAX 512
#define USEC_MAX (INSTANT_MAX * USEC_PER_SEC)

static const char *const text_keys[N_NOTICE_TEXTS] = {
    [NOTICE_JOB] = "job",           [NOTICE_USER] = "user",       [NOTICE_FILE] = "file",
    [NOTICE_SCHEDULE] = "schedule", [NOTICE_ZONE] = "zone",       [NOTICE_DETAIL] = "detail",
    [NOTICE_SENT_TO] = "sent-to",   [NOTICE_PROBLEM] = "problem", [NOTICE_HOST_PROBLEM] = "host-problem",
};

/* The key, the member, and the least and greatest value. */
#define NUMBERS(X) \
    X("time", time, 0, USEC_MAX) \
    X("since", since, 0, INSTANT_MAX) \
    X("count", count, 0, INT32_MAX) \
    X("line", line, 0, INT32_MAX) \
    X("origin", origin, 0, INT64_MAX) \
    X("slot", run.slot, -INSTANT_MAX, INSTANT_MAX) \
    X("round", run.round, 0, INT32_MAX) \
    X("pid", run.pid, 0, INT32_MAX) \
    X("started", run.started, 0, USEC_MAX) \
    X("lateness", run.lateness, -USEC_MAX, USEC_MAX) \
    X("duration", run.duration, -USEC_MAX, USEC_MAX) \
    X("status", run.status, 0, INT32_MAX) \
    X("last-slot", last_slot, -INSTANT_MAX, INSTANT_MAX) \
    X("cpu", usage.cpu, 0, USEC_MAX) \
    X("memory", usage.peak_memory, 0, INT64_MAX) \
    X("tries", usage.tries, 0, INT32_MAX)

void notice_done(Notice *notice) {
    FOREACH_ARRAY(text, notice->texts, N_NOTICE_TEXTS)
        free(*text);
    *notice = (Notice){};
}

void notice_set(Notice *notice, NoticeText which, const char *text) {
    char printable[TEXT_MAX];

    (void)text_printable_into(text ?: "", printable, sizeof printable);
    free(notice->texts[which]);
    notice->texts[which] = xstrdup(printable);
}

Notice notice_new(Event event, const Job *job) {
    Notice notice = {.event = event, .time = moment_now().realtime, .line = job->line, .origin = notice_origin(job)};
    _cleanup_free_ char *schedule = job_schedule_words(job);
    const char *texts[N_NOTICE_TEXTS] = {
        [NOTICE_JOB] = job->name,
        [NOTICE_USER] = job->user,
        [NOTICE_FILE] = job->source.path,
        [NOTICE_SCHEDULE] = schedule,
        [NOTICE_ZONE] = zone_name(job->zone),
    };

    for (NoticeText which = 0; which < N_NOTICE_TEXTS; which++)
        notice_set(&notice, which, texts[which]);
    return notice;
}

uint64_t notice_origin(const Job *job) {
    _cleanup_(strv_freep) char **targets = targets_of(job->variables);

    if (!targets)
        return 0;
    return digest_strings(job->source.path, job->user, env_get(job->variables, TARGETS_VARIABLE), NULL) >> 1 | 1;
}

bool notice_has_audience(const Job *job) {
    return notice_origin(job) != 0 || access(HOST_TARGETS_FILE, F_OK) >= 0;
}

void notice_format(const Notice *notice, Buffer *out) {
    buffer_printf(out, "event=%s\ntrigger=%s\nresult=%s\nreason=%s\n", event_to_string(notice->event),
                  trigger_to_string(notice->run.trigger), result_to_string(notice->run.result),
                  skip_to_string(notice->reason));
#define PUT(key, member, low, high) buffer_printf(out, key "=%" PRIi64 "\n", (int64_t)notice->member);
    NUMBERS(PUT)
    for (NoticeText which = 0; which < N_NOTICE_TEXTS; which++)
        buffer_printf(out, "%s=%s\n", text_keys[which], notice->texts[which]);
}

static int64_t read_number(char *const *lines, const char *key, int64_t low, int64_t high, bool *bad) {
    char *end;
    int64_t value = strtoll(env_get(lines, key) ?: "0", &end, 10);

    *bad |= *end || value < low || value > high;
    return *bad ? 0 : value;
}

static int read_name(char *const *lines, const char *key, int (*from_string)(const char *), bool *bad) {
    int value = from_string(env_get(lines, key) ?: "");

    *bad |= value < 0;
    return MAX(value, 0);
}

int notice_parse(char *text, Notice *ret) {
    _cleanup_(notice_done) Notice notice = {};
    _cleanup_free_ char **lines = NULL;
    size_t n = 0;
    bool bad = false;

    while (text)
        ARRAY_APPEND(lines, n, strsep(&text, "\n"));
    ARRAY_APPEND(lines, n, NULL);

    notice.event = (Event)read_name(lines, "event", event_from_string, &bad);
    notice.run.trigger = (Trigger)read_name(lines, "trigger", trigger_from_string, &bad);
    notice.run.result = (Result)read_name(lines, "result", result_from_string, &bad);
    notice.reason = (Skip)read_name(lines, "reason", skip_from_string, &bad);
#define GET(key, member, low, high) notice.member = (typeof(notice.member))read_number(lines, key, low, high, &bad);
    NUMBERS(GET)
    for (NoticeText which = 0; which < N_NOTICE_TEXTS; which++)
        notice_set(&notice, which, env_get(lines, text_keys[which]));

    if (bad || notice.event == EVENT_NONE || !*notice.texts[NOTICE_JOB])
        return -EBADMSG;
    *ret = TAKE_VALUE(notice, (Notice){});
    return 0;
}
