/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "query/json.h"
#include "base/alloc.h"
#include "base/text.h"

/* When it lacks memory for a key, jansson leaves that out and reports success. */
static void *allocate_for_json(size_t size) {
    return must_allocate(malloc(size));
}

void json_setup(void) {
    json_set_alloc_funcs(allocate_for_json, free);
}

json_t *json_text(const char *s) {
    json_t *value = s ? json_string(s) : json_null();

    if (value)
        return value;
    _cleanup_free_ char *printable = text_printable(s);
    return must_allocate(json_string(printable));
}

json_t *json_utc(time_t t) {
    return json_text(format_utc(t).text);
}

void json_set(json_t *object, const char *key, json_t *value) {
    if (json_object_set_new_nocheck(object, key, value) < 0)
        out_of_memory();
}

void json_add(json_t *array, json_t *value) {
    if (json_array_append_new(array, value) < 0)
        out_of_memory();
}

json_t *json_start(const Zone *zone, time_t t) {
    return json_pack("{s:o, s:o}", "utc", json_utc(t), "local", json_text(zone_format(zone, t).text));
}

json_t *json_with_job(json_t *object, const Job *job) {
    _cleanup_free_ char *schedule = job_schedule_words(job);

    json_set(object, "job", json_text(job->name));
    json_set(object, "file", json_text(job->source.path));
    json_set(object, "line", json_integer(job->line));
    json_set(object, "user", json_text(job->user));
    json_set(object, "schedule", json_text(schedule));
    json_set(object, "zone", json_text(zone_name(job->zone)));
    json_set(object, "command", json_text(job->command));
    return object;
}

json_t *json_job(const Job *job) {
    return json_with_job(json_object(), job);
}

json_t *json_diagnostic(const Diagnostic *diagnostic) {
    json_t *object = json_object();

    json_set(object, "severity", json_text(diagnostic->severity == SEVERITY_ERROR ? "error" : "hint"));
    json_set(object, "id", json_text(diagnostic->id));
    json_set(object, "file", json_text(diagnostic->path));
    json_set(object, "line", diagnostic->line > 0 ? json_integer(diagnostic->line) : json_null());
    json_set(object, "column", diagnostic->line > 0 ? json_integer(diagnostic_column(diagnostic)) : json_null());
    json_set(object, "cause", json_text(diagnostic->cause));
    json_set(object, "fix", json_text(diagnostic->fix));
    return object;
}

const char *get_text(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key)) ?: "";
}

int64_t get_number(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);

    return json_is_integer(value) ? json_integer_value(value) : -1;
}

time_t get_time(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    time_t t;

    return parse_utc(json_string_value(value) ?: get_text(value, "utc"), &t) < 0 ? -1 : t;
}
