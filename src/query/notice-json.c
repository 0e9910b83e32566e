/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <sys/utsname.h>

#include "base/alloc.h"
#include "base/text.h"
#include "query/notice-json.h"
#include "query/transcript.h"

#define OUTPUT_KEPT 8192

static HistoryEntry entry_of(const Notice *notice) {
    const Job job = {.name = notice->texts[NOTICE_JOB], .user = notice->texts[NOTICE_USER]};
    HistoryEntry entry = history_entry_from_run(&job, &notice->run, notice->time);

    if (notice->reason != SKIP_NONE) {
        entry.phase = PHASE_SKIPPED;
        entry.reason = notice->reason;
        entry.last_slot = notice->last_slot;
    }
    if (notice->usage.tries > 0) {
        entry.cpu = notice->usage.cpu;
        entry.memory = (int64_t)notice->usage.peak_memory;
        entry.tries = notice->usage.tries;
    }
    return entry;
}

static void put_outcome(Buffer *out, const Notice *notice, const Zone *zone) {
    const Run *run = &notice->run;
    const char *detail = notice->texts[NOTICE_DETAIL];
    TimeText when = zone_format(zone, run->started != 0 ? run->started / USEC_PER_SEC : run->slot);
    _cleanup_free_ char *result = run_describe_result(run);

    if (notice->event == EVENT_TEST)
        buffer_puts(out, "This is a test. Notices about the job will come here.");
    else if (notice->reason == SKIP_NONE)
        buffer_printf(out, "The run of %s %s.", when.text, *detail ? detail : result);
    else if (notice->last_slot > run->slot)
        buffer_printf(out, "It did not run from %s to %s: %s.", when.text, zone_format(zone, notice->last_slot).text,
                      *detail ? detail : skip_describe(notice->reason));
    else
        buffer_printf(out, "It did not run at %s: %s.", when.text, *detail ? detail : skip_describe(notice->reason));
}

static bool is_reminder(const Notice *notice) {
    return notice->event != EVENT_RECOVERED && notice->count > 1;
}

static char *message_of(const Notice *notice, const char *host, const Zone *zone) {
    static const char *const headlines[] = {
        [EVENT_FAILED] = " failed",  [EVENT_MISSED] = " missed a run",
        [EVENT_STUCK] = " is stuck", [EVENT_RECOVERED] = " has recovered",
        [EVENT_TEST] = "",
    };
    Buffer text = {};

    buffer_printf(&text, "%s on %s%s. ", notice->texts[NOTICE_JOB], host,
                  is_reminder(notice) ? " is still in trouble" : headlines[notice->event]);
    put_outcome(&text, notice, zone);
    if (notice->event == EVENT_RECOVERED || is_reminder(notice))
        buffer_printf(&text, " The trouble began on %s.", zone_format(zone, notice->since).text);
    return buffer_take(&text);
}

json_t *notice_to_json(const Notice *notice) {
    const Zone *zone = zone_of_host(/* root= */ NULL);
    _cleanup_(history_entry_done) HistoryEntry entry = entry_of(notice);
    json_t *object = notice->event == EVENT_TEST ? json_object() : history_entry_to_json(&entry, zone);
    struct utsname system = {};

    (void)uname(&system);
    _cleanup_free_ char *host = text_printable(system.nodename), *message = message_of(notice, host, zone);

    json_set(object, "event", json_text(event_to_string(notice->event)));
    json_set(object, "host", json_text(host));
    json_set(object, "message", json_text(message));
    json_set(object, "time", json_utc(notice->time / USEC_PER_SEC));
    json_set(object, "since", notice->since != 0 ? json_utc(notice->since) : json_null());
    json_set(object, "count", json_integer(notice->count));
    json_set(object, "job", json_text(notice->texts[NOTICE_JOB]));
    json_set(object, "file", json_text(notice->texts[NOTICE_FILE]));
    json_set(object, "line", json_integer(notice->line));
    json_set(object, "user", json_text(notice->texts[NOTICE_USER]));
    json_set(object, "schedule", json_text(notice->texts[NOTICE_SCHEDULE]));
    json_set(object, "zone", json_text(notice->texts[NOTICE_ZONE]));
    return object;
}

const char *text_tail(const char *text, size_t size) {
    size_t length = strlen(text);

    if (length <= size)
        return text;

    const char *tail = text + length - size, *newline = strchr(tail - 1, '\n');
    if (newline && newline[1])
        return newline + 1;
    while ((*tail & 0xc0) == 0x80)
        tail++;
    return tail;
}

void notice_add_details(json_t *object, const Notice *notice, const Job *job) {
    _cleanup_(history_entry_done) HistoryEntry entry = entry_of(notice);
    _cleanup_(transcripts_done) Transcripts transcripts = {};
    _cleanup_(reader_done) Reader reader = {};

    if (job)
        json_set(object, "command", json_text(job->command));
    if (notice->run.started == 0 || reader_open(&reader, /* root= */ NULL, REACH_USERS) < 0)
        return;

    transcript_add(&transcripts, &reader, &entry, object);
    const char *output = json_string_value(json_object_get(object, "output")) ?: "";
    const char *tail = text_tail(output, OUTPUT_KEPT);
    if (tail != output) {
        json_set(object, "output", json_text(tail));
        json_set(object, "output_cut", json_true());
    }
}
