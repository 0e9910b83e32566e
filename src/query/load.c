/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "query/load.h"
#include "base/alloc.h"

#define PEAK_JOBS_MAX 8

typedef struct Edge {
    time_t time;
    int change;
} Edge;

/* In whole seconds, so that short runs of one slot count as together. */
static bool find_span(const HistoryEntry *entry, time_t *first, time_t *end) {
    *first = entry->run.started / USEC_PER_SEC;
    *end = *first + MAX(entry->run.duration / USEC_PER_SEC, 1);
    return entry->run.started != 0;
}

static int compare_edges(const void *a, const void *b) {
    const Edge *x = a, *y = b;

    return x->time != y->time ? (x->time < y->time ? -1 : 1) : x->change - y->change;
}

static json_t *jobs_going_at(const HistoryEntry *entries, size_t n, time_t t) {
    json_t *names = json_array();
    time_t first, end;

    FOREACH_ARRAY(entry, entries, n)
        if (find_span(entry, &first, &end) && first <= t && t < end && json_array_size(names) < PEAK_JOBS_MAX)
            json_add(names, json_text(entry->job));
    return names;
}

json_t *load_to_json(const HistoryEntry *entries, size_t n, time_t since, time_t until) {
    _cleanup_free_ Edge *edges = xcalloc(2 * n, sizeof(Edge));
    int steps[LOAD_STEPS] = {}, going = 0, peak = 0;
    time_t peak_time = 0, first, end, length = MAX(until - since, 1);
    size_t n_edges = 0;

    FOREACH_ARRAY(entry, entries, n)
        if (find_span(entry, &first, &end)) {
            edges[n_edges++] = (Edge){first, 1};
            edges[n_edges++] = (Edge){end, -1};
        }
    qsort(edges, n_edges, sizeof(Edge), compare_edges);

    for (size_t i = 0; i + 1 < n_edges; i++) {
        going += edges[i].change;
        if (edges[i + 1].time == edges[i].time)
            continue;

        int64_t last = MIN((edges[i + 1].time - 1 - since) * LOAD_STEPS / length, LOAD_STEPS - 1);
        for (int64_t step = MIN(MAX(edges[i].time - since, 0) * LOAD_STEPS / length, LOAD_STEPS - 1); step <= last;
             step++)
            steps[step] = MAX(steps[step], going);
        if (going > peak) {
            peak = going;
            peak_time = edges[i].time;
        }
    }

    json_t *array = json_array();
    FOREACH_ARRAY(step, steps, LOAD_STEPS)
        json_add(array, json_integer(*step));
    return json_pack("{s:o, s:i, s:o, s:o}", "steps", array, "peak", peak, "peak_time",
                     peak > 0 ? json_utc(peak_time) : json_null(), "peak_jobs", jobs_going_at(entries, n, peak_time));
}
