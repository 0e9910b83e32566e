/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/alloc.h"
#include "base/log.h"
#include "cli/json.h"
#include "cli/preview/simulation.h"
#include "cli/terminal.h"

typedef struct Entry {
    time_t at;
    const Job *job;
    uint8_t scheduler;
    Mark mark;
} Entry;

static int compare_entries(const void *a, const void *b) {
    const Entry *x = a, *y = b;

    if (x->at != y->at)
        return x->at < y->at ? -1 : 1;
    if (x->job != y->job)
        return x->job < y->job ? -1 : 1;
    return x->scheduler - y->scheduler;
}

/* An undocumented instant is no start to list, so it is told on standard error. */
static bool collect(const Simulation *simulation, const ForeignJob *foreign, uint8_t index, Spans spans,
                    Entry **entries, size_t *n_entries) {
    const Job *job = foreign->job;
    time_t first_undocumented = 0;
    size_t n = 0, n_undocumented = 0;
    ForeignStart start;

    FOREACH_ARRAY(span, spans.items, spans.n)
        for (time_t t = span->after; n < simulation->count && n_undocumented < SIMULATED_STARTS_MAX &&
                                     foreign_job_next(foreign, t, &start) && start.at <= span->until;
             t = start.at) {
            Entry entry = {start.at, job, index, foreign_job_mark(foreign, start.at)};

            if (*n_entries + start.count > SIMULATED_STARTS_MAX)
                return false;
            if (start.count == 0 && n_undocumented++ == 0)
                first_undocumented = start.at;
            for (unsigned i = 0; i < start.count; i++, n++)
                ARRAY_APPEND(*entries, *n_entries, entry);
        }

    if (foreign->reading != READING_STARTS)
        log_info("%s:%u: %s %s.", job->source.path, job->line, foreign->scheduler->name, foreign->remark);
    if (n_undocumented > 0)
        log_info("%s:%u: what %s does at %zu instant%s from %s on is undocumented, and left out. See --timeline.",
                 job->source.path, job->line, foreign->scheduler->name, n_undocumented, plural(n_undocumented),
                 format_utc(first_undocumented).text);
    return true;
}

int simulation_print_starts_json(const Simulation *simulation) {
    _cleanup_free_ Entry *entries = NULL;
    size_t printed[SCHEDULERS_MAX] = {}, n = 0;
    Stream stream = {};

    FOREACH_ARRAY(job, simulation->host->jobs, simulation->host->n_jobs) {
        ForeignJob foreign_jobs[SCHEDULERS_MAX];
        Spans spans = simulation_prepare(simulation, *job, foreign_jobs);

        for (size_t i = 0; i < simulation->n_schedulers; i++)
            if (!collect(simulation, &foreign_jobs[i], (uint8_t)i, spans, &entries, &n))
                return simulation_too_long();
    }

    if (n > 0)
        qsort(entries, n, sizeof(Entry), compare_entries);
    FOREACH_ARRAY(entry, entries, n) {
        if (printed[entry->scheduler]++ >= simulation->count)
            continue;

        json_t *object = json_start(entry->job->zone, entry->at);
        json_set(object, "scheduler", json_text(simulation->schedulers[entry->scheduler]->name));
        json_set(object, "mark", json_text(mark_to_string(entry->mark)));
        stream_add(&stream, simulation->of_file ? json_with_job(object, entry->job) : object);
    }
    stream_end(&stream);
    return EXIT_SUCCESS;
}

static json_t *json_row(const Simulation *simulation, const Job *job, const Row *row) {
    json_t *object = json_start(job->zone, row->at), *others = json_object();

    for (size_t i = 0; i < simulation->n_schedulers; i++) {
        json_t *starts = row->marks[i] == MARK_UNDOCUMENTED ? json_null() : json_integer(row->counts[i]);

        json_set(others, simulation->schedulers[i]->name,
                 json_pack("{s:o, s:s}", "starts", starts, "mark", mark_to_string(row->marks[i])));
    }
    json_set(object, "crontimer", json_boolean(row->ours));
    json_set(object, "schedulers", others);
    return simulation->of_file ? json_with_job(object, job) : object;
}

static bool stream_rows(const Simulation *simulation, const Job *job, Stream *stream, size_t *total) {
    ForeignJob foreign_jobs[SCHEDULERS_MAX];
    Spans spans = simulation_prepare(simulation, job, foreign_jobs);
    size_t n = 0;

    FOREACH_ARRAY(span, spans.items, spans.n) {
        Timeline timeline = timeline_begin(foreign_jobs, simulation->n_schedulers, *span);

        for (Row row; n < simulation->count && timeline_next(&timeline, &row); n++) {
            if ((*total)++ == SIMULATED_STARTS_MAX)
                return false;
            if (stream)
                stream_add(stream, json_row(simulation, job, &row));
        }
    }
    return true;
}

int simulation_print_rows_json(const Simulation *simulation) {
    const Host *host = simulation->host;
    size_t counted = 0, printed = 0;
    Stream stream = {};

    /* Counted first, so that a refusal leaves no half of an array. */
    FOREACH_ARRAY(job, host->jobs, host->n_jobs)
        if (!stream_rows(simulation, *job, /* stream= */ NULL, &counted))
            return simulation_too_long();
    FOREACH_ARRAY(job, host->jobs, host->n_jobs)
        (void)stream_rows(simulation, *job, &stream, &printed);
    stream_end(&stream);
    return EXIT_SUCCESS;
}
