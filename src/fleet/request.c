/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <inttypes.h>
#include <systemd/sd-id128.h>

#include "base/alloc.h"
#include "base/digest.h"
#include "base/text.h"
#include "config.h"
#include "fleet/request.h"
#include "gate/backlog.h"
#include "query/json.h"

bool run_must_be_alone(const Job *job) {
    return job->options.overlap != OVERLAP_ALLOW || job->options.retries > 0 || job->options.lock;
}

static const char *kind_of(Trigger trigger) {
    if (trigger_is_scheduled(trigger))
        return "once";
    if (trigger == TRIGGER_BACKFILL)
        return "mend";
    return trigger_has_slot(trigger) ? "repeat" : "extra";
}

json_t *request_for_run(const Job *job, const Run *run, const char *host) {
    const JobOptions *options = &job->options;
    bool scheduled = trigger_is_scheduled(run->trigger);
    json_t *request = json_object();
    sd_id128_t token;

    if (sd_id128_randomize(&token) < 0)
        abort();

    json_set(request, "token", json_text(SD_ID128_TO_STRING(token)));
    json_set(request, "job", json_text(job->name));
    json_set(request, "slot", json_utc(run->slot));
    json_set(request, "kind", json_text(kind_of(run->trigger)));
    json_set(request, "trigger", json_text(trigger_to_string(run->trigger)));
    json_set(request, "host", json_text(host));
    json_set(request, "overlap", json_text(overlap_to_string(options->overlap)));
    json_set(request, "retries", json_integer(scheduled ? options->retries : 0));
    json_set(request, "alone", json_boolean(run_must_be_alone(job)));
    json_set(request, "backlog", json_boolean(backlog_has_run(job, run)));
    json_set(request, "makes_way", json_boolean(scheduled && !backlog_has_run(job, run)));
    json_set(request, "obeys_pauses", json_boolean(trigger_obeys_holds(run->trigger)));
    if (options->lock) {
        _cleanup_free_ char *lock = xasprintf("%s:%.*s", job->user, (int)options->lock_length, options->lock);

        json_set(request, "lock", json_text(lock));
        json_set(request, "lock_size", json_integer(options->lock_room));
    }
    if (scheduled && options->deadline > 0)
        json_set(request, "deadline", json_utc(run->slot + job->schedule.delay + options->deadline));
    return request;
}

/* Zones count by the slots that they give in winter and in summer, since one zone has many names. */
static char *schedule_digest(const Job *job, const char *words) {
    _cleanup_(buffer_done) Buffer slots = {};

    for (int month = 1; month <= 12; month += 3) {
        time_t start = days_from_date(2030, month, 1) * SEC_PER_DAY + job->schedule.delay;

        (void)job_next(job, start, &start);
        buffer_puts(&slots, format_utc(start - job->schedule.delay).text);
    }
    return xasprintf("%016" PRIx64, digest_strings(words, slots.data, NULL));
}

json_t *request_about_host(const Job *job, Moment now) {
    _cleanup_free_ char *words = job_schedule_words(job), *digest = schedule_digest(job, words);
    _cleanup_free_ char *schedule = text_join(words, " in ", zone_name(job->zone), NULL);
    time_t clock = now.realtime / USEC_PER_SEC, due = clock;

    (void)job_next(job, clock, &due);
    return json_pack("{s:o, s:s, s:o, s:o, s:s}", "schedule", json_text(schedule), "digest", digest, "clock",
                     json_utc(clock), "due", json_utc(due), "release", PROJECT_VERSION);
}
