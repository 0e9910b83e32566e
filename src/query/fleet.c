/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "query/fleet.h"
#include "base/alloc.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/fleet.h"
#include "query/find-job.h"
#include "query/query.h"

/* Allows for a slow clock, and for a host that tries again. */
#define SILENT_AFTER (5 * SEC_PER_MINUTE)
/* After that it is taken to be gone for good, and only noted. */
#define SILENCE_IS_NEWS SEC_PER_DAY
#define CLOCK_TOLERANCE (SEC_PER_MINUTE * USEC_PER_SEC)

static json_t *describe_access(const Viewer *viewer, const Job *job) {
    json_t *variables = json_array();

    STRV_FOREACH(variable, job->variables)
        if (startswith(*variable, "PG") || startswith(*variable, "KRB5") || startswith(*variable, "HOME="))
            json_add(variables, json_text(*variable));

    return json_pack("{s:o, s:b, s:{s:o, s:o, s:o, s:b}}", "job", json_text(job->name), "own",
                     viewer_owns(viewer, &job->source), "access", "user", json_text(job->user), "database",
                     json_text(env_get(job->variables, FLEET_VARIABLE)), "variables", variables, "from_user",
                     job->source.format == FORMAT_USER && !streq(job->user, "root"));
}

int answer_fleet(const Viewer *viewer, const Query *query, Answer *answer) {
    _cleanup_(visible_jobs_done) VisibleJobs visible = VISIBLE_JOBS_EMPTY;
    JobChoice choice = {};

    int status = visible_jobs_load(&visible, viewer, JOBS_TO_READ, query->job);
    if (status == EXIT_SUCCESS)
        status = choose_jobs(visible.jobs, visible.n_jobs, query->job, query->user, &choice);
    _cleanup_free_ const Job **chosen = choice.jobs;
    if (status != EXIT_SUCCESS)
        return status;

    if (choice.named && !viewer_may_read(viewer, &chosen[0]->source))
        return command_error("Only root can read %s, and so ask its fleet.", chosen[0]->source.path);
    if (choice.named && !chosen[0]->options.fleet)
        return command_error("%s is not under CRON_FLEET.", chosen[0]->name);

    answer->data = json_array();
    FOREACH_ARRAY(job, chosen, choice.n)
        if ((*job)->options.fleet && viewer_may_read(viewer, &(*job)->source))
            json_add(answer->data, describe_access(viewer, *job));
    return json_array_size(answer->data) > 0 ? EXIT_SUCCESS : command_error("No such job here is under CRON_FLEET.");
}

char *fleet_describe_pause(const json_t *pause, const Zone *zone) {
    Buffer text = {};

    if (!json_is_object(pause))
        return NULL;
    buffer_printf(&text, "paused by %s since %s", get_text(pause, "by"),
                  zone_format(zone, get_time(pause, "since")).text);
    if (get_time(pause, "until") >= 0)
        buffer_printf(&text, ", until %s", zone_format(zone, get_time(pause, "until")).text);
    if (*get_text(pause, "reason"))
        buffer_printf(&text, " (%s)", get_text(pause, "reason"));
    return buffer_take(&text);
}

/* By the database's clock. */
static time_t host_due(const json_t *host) {
    return get_time(host, "due") - json_integer_value(json_object_get(host, "ahead_usec")) / USEC_PER_SEC;
}

/* If no host asks, as on a date of CRON_EXCEPT or when the line is gone, none stands out. */
bool fleet_host_is_silent(const json_t *job, const json_t *host, time_t now) {
    return now > host_due(host) + SILENT_AFTER && get_time(job, "seen") >= get_time(host, "due") - 1 &&
           get_time(job, "seen") > get_time(host, "seen");
}

static void check_last_run(Diagnosis *diagnosis, Place place, const json_t *run, const Zone *zone) {
    TimeText slot = zone_format(zone, get_time(run, "slot"));
    int result = result_from_string(get_text(run, "result"));
    const char *host = get_text(run, "host");

    if (streq(get_text(run, "reason"), skip_to_string(SKIP_UNKNOWN)))
        diagnosis_add(diagnosis, KIND_MISSED, place, "If no host's history has the run: crontimer run JOB --slot TIME",
                      "A failover of the database has left it unknown whether the slot of %s ran.", slot.text);
    else if (*get_text(run, "reason"))
        diagnosis_add(diagnosis, KIND_MISSED, place, "To run it now: crontimer run JOB",
                      "No host ran the slot of %s: %s.", slot.text,
                      skip_describe((Skip)MAX(skip_from_string(get_text(run, "reason")), 0)));
    else if (result == RESULT_INTERRUPTED)
        diagnosis_add(diagnosis, KIND_INTERRUPTED, place,
                      "Check what it left half done. To run it now: crontimer run JOB",
                      "The run of %s on %s never ended: that host died, or lost the database.", slot.text, host);
    else if (result > RESULT_NONE && result_is_failure((Result)result)) {
        int64_t status = MAX(get_number(run, "exit_status"), get_number(run, "signal"));
        _cleanup_free_ char *outcome = run_describe_result(&(Run){.result = (Result)result, .status = (int)status});

        diagnosis_add(diagnosis, KIND_FAILED, place, "For its output, on that host: crontimer history --output JOB",
                      "The run of %s on %s %s.", slot.text, host, outcome);
    }
}

static void check_schedules(Diagnosis *diagnosis, Place place, const json_t *job, time_t now) {
    _cleanup_(json_decrefp) json_t *camps = json_object();
    _cleanup_(buffer_done) Buffer text = {};
    const char *digest;
    json_t *camp;

    JSON_FOREACH(host, json_object_get(job, "hosts")) {
        if (fleet_host_is_silent(job, host, now))
            continue;
        if (!json_object_get(camps, get_text(host, "digest")))
            json_set(camps, get_text(host, "digest"), json_array());
        json_add(json_object_get(camps, get_text(host, "digest")), json_incref(host));
    }
    if (json_object_size(camps) < 2)
        return;

    json_object_foreach(camps, digest, camp) {
        const json_t *first = json_array_get(camp, 0);

        buffer_printf(&text, "%s\"%s\" on %s", text.size > 0 ? "; " : "", get_text(first, "schedule"),
                      get_text(first, "host"));
        if (json_array_size(camp) > 1)
            buffer_printf(&text, " and %zu more", json_array_size(camp) - 1);
    }
    diagnosis_add(diagnosis, KIND_DISAGREEING, place, "Give all hosts the same line, and the same zone or CRON_TZ.",
                  "It runs for the slots of each of these schedules: %s.", text.data);
}

static void check_host(Diagnosis *diagnosis, Place place, const json_t *job, const json_t *host, time_t now,
                       const Zone *zone) {
    usec_t ahead = json_integer_value(json_object_get(host, "ahead_usec"));
    const char *name = get_text(host, "host");

    if (fleet_host_is_silent(job, host, now))
        diagnosis_add(diagnosis, now - host_due(host) < SILENCE_IS_NEWS ? KIND_SILENT : KIND_REMOVED, place,
                      "If it is meant to be up, look there: crontimer status", "%s has asked for no slot since %s.",
                      name, zone_format(zone, get_time(host, "seen")).text);
    else if (ahead > CLOCK_TOLERANCE || ahead < -CLOCK_TOLERANCE)
        diagnosis_add(diagnosis, KIND_DISAGREEING, place, "Check both clocks with timedatectl.",
                      "The clock of %s is %s %s the database's.", name,
                      format_duration(llabs(ahead / USEC_PER_SEC) * USEC_PER_SEC).text,
                      ahead > 0 ? "ahead of" : "behind");
}

void diagnose_fleet_job(Diagnosis *diagnosis, const json_t *job, time_t now, const Zone *zone) {
    _cleanup_free_ char *pause = fleet_describe_pause(json_object_get(job, "pause"), zone);
    Place place = {.job = get_text(job, "job")};

    check_last_run(diagnosis, place, json_object_get(job, "last"), zone);
    check_schedules(diagnosis, place, job, now);
    JSON_FOREACH(host, json_object_get(job, "hosts")) {
        check_host(diagnosis, place, job, host, now, zone);
    }
    if (pause)
        diagnosis_add(diagnosis, KIND_PAUSED, place, "To undo that: crontimer resume --fleet JOB", "It is %s.", pause);
}
