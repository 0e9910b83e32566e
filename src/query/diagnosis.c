/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "query/diagnosis.h"
#include "base/alloc.h"

const char *kind_to_string(Kind kind) {
    static const char *const names[N_KINDS] = {
        [KIND_MISSED] = "missed",           [KIND_LATE] = "late",
        [KIND_FAILED] = "failed",           [KIND_STUCK] = "stuck",
        [KIND_OVERLAPPING] = "overlapping", [KIND_DOUBLED] = "doubled",
        [KIND_INTERRUPTED] = "interrupted", [KIND_VANISHED] = "vanished",
        [KIND_NOT_LOADED] = "not-loaded",   [KIND_STOPPED] = "stopped",
        [KIND_MASKED] = "masked",           [KIND_DAMAGED] = "damaged",
        [KIND_DOWNTIME] = "downtime",       [KIND_SKIPPED] = "skipped",
        [KIND_PAUSED] = "paused",           [KIND_REMOVED] = "removed",
        [KIND_IGNORED] = "ignored",         [KIND_IDLE] = "idle",
        [KIND_DROP_IN] = "drop-in",         [KIND_UNDELIVERED] = "undelivered",
        [KIND_EXCEPT_FILE] = "except-file", [KIND_UNCLAIMED] = "unclaimed",
        [KIND_SILENT] = "silent",           [KIND_DISAGREEING] = "disagreeing",
    };

    return names[kind];
}

static json_t *advice_for(const char *advice, const char *job) {
    _cleanup_(buffer_done) Buffer text = {};

    if (!advice)
        return json_null();
    for (const char *word; job && (word = strstr(advice, "JOB")); advice = word + strlen("JOB"))
        buffer_printf(&text, "%.*s%s", (int)(word - advice), advice, job);
    buffer_puts(&text, advice);
    return json_text(text.data);
}

void diagnosis_add(Diagnosis *diagnosis, Kind kind, Place place, const char *advice, const char *format, ...) {
    json_t *object = json_object();
    va_list arguments;

    va_start(arguments, format);
    _cleanup_free_ char *message = xvasprintf(format, arguments);
    va_end(arguments);

    json_set(object, "kind", json_text(kind_to_string(kind)));
    json_set(object, "job", json_text(place.job));
    json_set(object, "file", json_text(place.file));
    json_set(object, "line", place.line > 0 ? json_integer(place.line) : json_null());
    json_set(object, "message", json_text(message));
    json_set(object, "advice", advice_for(advice, place.job));
    json_add(kind < N_PROBLEM_KINDS ? diagnosis->problems : diagnosis->notes, object);
}
