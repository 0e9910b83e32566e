/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "cli/monitor/fleet.h"
#include "base/alloc.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/fleet.h"
#include "cli/json.h"
#include "cli/table.h"
#include "cli/terminal.h"
#include "cli/view.h"
#include "query/find-job.h"
#include "query/fleet.h"

/* Several users may reach one database, and each gets all that it holds. */
static bool is_new(json_t *seen, const json_t *answer, const char *what) {
    _cleanup_free_ char *key = text_join(get_text(answer, "fleet"), " ", what, NULL);
    bool known = json_object_get(seen, key);

    json_set(seen, key, json_true());
    return !known;
}

/* `whole` asks for all that a database holds, which need not be fetched again for each of its users. So `part` goes
 * first, unless no database has answered yet, and its answer tells which one this is. */
static json_t *ask_whole_once(const json_t *fleet, const char *function, json_t *part, json_t *whole, json_t *fetched,
                              char **ret_error) {
    if (json_object_size(fetched) > 0) {
        _cleanup_(json_decrefp) json_t *answer = fleet_ask(fleet, function, part, ret_error);

        if (!answer || json_object_get(fetched, get_text(answer, "fleet")))
            return TAKE_PTR(answer);
    }

    json_t *answer = fleet_ask(fleet, function, whole, ret_error);
    if (answer)
        json_set(fetched, get_text(answer, "fleet"), json_true());
    return answer;
}

static void mark_failure(json_t *run) {
    int result = result_from_string(get_text(run, "result"));

    if (json_is_object(run))
        json_set(run, "failed", json_boolean(result > RESULT_NONE && result_is_failure((Result)result)));
}

static void add_jobs(json_t *jobs, Diagnosis *diagnosis, const json_t *answer, json_t *seen) {
    const Zone *zone = zone_of_host(NULL);
    _cleanup_free_ char *pause = fleet_describe_pause(json_object_get(answer, "pause"), zone);
    time_t now = get_time(answer, "time");

    if (pause && is_new(seen, answer, ""))
        diagnosis_add(diagnosis, KIND_PAUSED, (Place){.file = "the fleet"},
                      "To undo that: crontimer resume --fleet --all", "All jobs are %s.", pause);

    JSON_FOREACH(job, json_object_get(answer, "jobs")) {
        if (!json_is_object(job) || !is_new(seen, answer, get_text(job, "job")))
            continue;
        diagnose_fleet_job(diagnosis, job, now, zone);
        mark_failure(json_object_get(job, "last"));
        json_set(job, "paused", json_boolean(pause || json_is_object(json_object_get(job, "pause"))));
        JSON_FOREACH(host, json_object_get(job, "hosts")) {
            if (json_is_object(host))
                json_set(host, "silent", json_boolean(fleet_host_is_silent(job, host, now)));
        }
        json_add(jobs, json_incref(job));
    }
}

static json_t *jobs_request(const json_t *fleet, bool others) {
    return json_pack("{s:O, s:b}", "jobs", json_object_get(fleet, "jobs"), "others", others);
}

int fleet_take_status(const char *job, const char *user, json_t **ret) {
    _cleanup_(json_decrefp) json_t *fleets = NULL, *seen = json_object(), *fetched = json_object();

    int status = fleets_find(job, user, /* to_control= */ false, &fleets);
    if (status != EXIT_SUCCESS)
        return status;

    Diagnosis diagnosis = {json_array(), json_array()};
    json_t *jobs = json_array();
    JSON_FOREACH(fleet, fleets) {
        _cleanup_free_ char *error = NULL;
        _cleanup_(json_decrefp) json_t *own = jobs_request(fleet, /* others= */ false),
                                       *whole = jobs_request(fleet, /* others= */ true);
        _cleanup_(json_decrefp) json_t *answer = job || user
                                                     ? fleet_ask(fleet, "list_jobs", own, &error)
                                                     : ask_whole_once(fleet, "list_jobs", own, whole, fetched, &error);

        if (answer)
            add_jobs(jobs, &diagnosis, answer, seen);
        else
            diagnosis_add(&diagnosis, KIND_UNCLAIMED, (Place){.job = fleet_first_job(fleet)},
                          "Until that is mended, this host runs none of that fleet's jobs.",
                          "Cannot ask its database: %s.", error);
    }
    *ret = json_pack("{s:o, s:b, s:o, s:o, s:o}", "time", json_utc(time_now()), "scheduled", true, "problems",
                     diagnosis.problems, "notes", diagnosis.notes, "jobs", jobs);
    return EXIT_SUCCESS;
}

static char *describe_hosts(const json_t *job) {
    const json_t *hosts = json_object_get(job, "hosts");
    size_t silent = 0;

    JSON_FOREACH(host, hosts) {
        silent += json_is_true(json_object_get(host, "silent"));
    }
    return silent > 0 ? xasprintf("%zu, %zu silent", json_array_size(hosts) - silent, silent)
                      : xasprintf("%zu", json_array_size(hosts));
}

static void print_list(const json_t *jobs) {
    const Zone *zone = zone_of_host(NULL);
    _cleanup_(table_freep) Table *table = table_new((const Column[]){
        {.title = "JOB"}, {.title = "HOSTS"}, {.title = "SLOT"}, {"HOST", .shrinks = true}, {.title = "LAST"}, {}});

    JSON_FOREACH(job, jobs) {
        const json_t *run = json_array_get(json_object_get(job, "running"), 0) ?: json_object_get(job, "last");
        bool ran = json_is_object(run), paused = json_is_true(json_object_get(job, "paused"));
        _cleanup_free_ char *hosts = describe_hosts(job);
        _cleanup_free_ char *last = text_join(ran ? view_result(run).text : "-", paused ? "; paused" : "", NULL);

        table_add(table, get_text(job, "job"), NULL);
        table_add(table, hosts, NULL);
        table_add(table, ran ? view_short_time(zone, get_time(run, "slot")).text : "-", NULL);
        table_add(table, ran ? get_text(run, "host") : "-", NULL);
        table_add(table, last, paused ? ANSI_YELLOW : view_colour(run));
    }
    pager_open();
    table_print(table);
}

int fleet_show_list(const char *job, const char *user) {
    _cleanup_(json_decrefp) json_t *report = NULL;

    int status = fleet_take_status(job, user, &report);
    if (status != EXIT_SUCCESS)
        return status;

    JSON_FOREACH(problem, json_object_get(report, "problems")) {
        if (streq(get_text(problem, "kind"), kind_to_string(KIND_UNCLAIMED)))
            status = command_error("%s: %s", get_text(problem, "job"), get_text(problem, "message"));
    }
    if (common.json)
        json_print(json_incref(json_object_get(report, "jobs")));
    else
        print_list(json_object_get(report, "jobs"));
    return status;
}

static json_t *history_request(const Query *query, const char *job) {
    json_t *request = json_pack("{s:i, s:s*}", "count", (int)query->count, "job", job);

    if (query->flags & QUERY_SINCE)
        json_set(request, "since", json_utc(query->since));
    if (query->flags & QUERY_UNTIL)
        json_set(request, "until", json_utc(query->until));
    json_set(request, "failed", json_boolean(query->flags & QUERY_FAILED));
    return request;
}

static int compare_slots(const void *a, const void *b) {
    const json_t *x = *(json_t *const *)a, *y = *(json_t *const *)b;

    return strcmp(get_text(x, "slot"), get_text(y, "slot")) ?: strcmp(get_text(x, "asked"), get_text(y, "asked"));
}

/* The last `count` of them, oldest first. */
static json_t *newest_runs(const json_t *runs, size_t count) {
    size_t n = json_array_size(runs);
    _cleanup_free_ json_t **sorted = xcalloc(n + 1, sizeof(json_t *));
    json_t *newest = json_array();

    for (size_t i = 0; i < n; i++)
        sorted[i] = json_array_get(runs, i);
    qsort(sorted, n, sizeof(json_t *), compare_slots);
    for (size_t i = n - MIN(n, count); i < n; i++) {
        mark_failure(sorted[i]);
        json_add(newest, json_incref(sorted[i]));
    }
    return newest;
}

static void print_history(const json_t *runs) {
    const Zone *zone = zone_of_host(NULL);
    _cleanup_(table_freep) Table *table = table_new((const Column[]){{.title = "SLOT"},
                                                                     {"JOB", .shrinks = true},
                                                                     {"HOST", .shrinks = true},
                                                                     {"DURATION", .right = true},
                                                                     {.title = "RESULT"},
                                                                     {}});

    JSON_FOREACH(run, runs) {
        bool plain = streq(get_text(run, "trigger"), "timer");
        _cleanup_free_ char *result =
            text_join(view_result(run).text, plain ? "" : ", ", plain ? "" : get_text(run, "trigger"), NULL);

        table_add(table, view_short_time(zone, get_time(run, "slot")).text, NULL);
        table_add(table, get_text(run, "job"), NULL);
        table_add(table, get_text(run, "host"), NULL);
        table_add(table, view_duration(get_number(run, "duration_usec")).text, NULL);
        table_add(table, result, view_colour(run));
    }
    pager_open();
    table_print(table);
}

int fleet_show_history(const Query *query, const char *job) {
    _cleanup_(json_decrefp) json_t *fleets = NULL, *fetched = json_object(), *all = json_array();

    if (job && is_job_pattern(job))
        return usage_error("history takes one job, and no pattern.");

    int status = fleets_find(job, /* user= */ NULL, /* to_control= */ false, &fleets);
    if (status != EXIT_SUCCESS)
        return status;

    JSON_FOREACH(fleet, fleets) {
        _cleanup_free_ char *error = NULL;
        _cleanup_(json_decrefp) json_t *request = history_request(query, job ? fleet_first_job(fleet) : NULL);
        _cleanup_(json_decrefp) json_t *nothing = json_pack("{s:i}", "count", 0);
        _cleanup_(json_decrefp) json_t *answer = ask_whole_once(fleet, "list_runs", nothing, request, fetched, &error);

        if (!answer)
            status = command_error("Cannot ask the database of %s: %s.", fleet_first_job(fleet), error);
        else
            (void)json_array_extend(all, json_object_get(answer, "runs"));
    }

    _cleanup_(json_decrefp) json_t *runs = newest_runs(all, query->count);
    if (common.json)
        json_print(json_pack("{s:O}", "runs", runs));
    else if (json_array_size(runs) > 0)
        print_history(runs);
    else if (status == EXIT_SUCCESS)
        log_info("The fleet has no such run on record.");
    return status;
}
