/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <inttypes.h>

#include "base/alloc.h"
#include "base/text.h"
#include "cli/monitor/metrics.h"
#include "cli/view.h"
#include "query/diagnosis.h"

/* A negative value gives no sample. */
static double last_start(const json_t *job) {
    return (double)get_time(json_object_get(job, "last"), "started");
}

static double last_duration(const json_t *job) {
    return (double)get_number(json_object_get(job, "last"), "duration_usec") / USEC_PER_SEC;
}

static double running(const json_t *job) {
    return (double)json_array_size(json_object_get(job, "running"));
}

static double paused(const json_t *job) {
    return streq(get_text(job, "state"), "paused");
}

static const struct {
    const char *name, *help;
    double (*gauge)(const json_t *job);
    const char *counter, *instant; /* the job's key, in place of a function */
} job_metrics[] = {
    {"crontimer_job_next_start_timestamp_seconds", "When the job starts next.", .instant = "next"},
    {"crontimer_job_last_start_timestamp_seconds", "When the last run that has ended started.", last_start},
    {"crontimer_job_last_success_timestamp_seconds", "The last slot that succeeded.", .instant = "last_success"},
    {"crontimer_job_last_duration_seconds", "How long the last run took.", last_duration},
    {"crontimer_job_running", "Runs that are going or waiting.", running},
    {"crontimer_job_paused", "Whether the job is paused.", paused},
    {"crontimer_job_runs_total", "Runs that have ended.", .counter = "runs"},
    {"crontimer_job_failures_total", "Runs that have failed.", .counter = "failures"},
    {"crontimer_job_skips_total", "Stretches of slots that were skipped.", .counter = "skips"},
};

static void put_header(Buffer *out, const char *name, const char *type, const char *help) {
    buffer_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

/* `before` is the brace or the comma. */
static void put_label(Buffer *out, char before, const char *name, const char *value) {
    _cleanup_free_ char *printable = text_printable(value);

    buffer_printf(out, "%c%s=\"", before, name);
    for (const char *p = printable; *p; p++) {
        if (*p == '"' || *p == '\\')
            buffer_putc(out, '\\');
        buffer_putc(out, *p);
    }
    buffer_putc(out, '"');
}

static void put_problems(Buffer *out, const json_t *problems) {
    _cleanup_(map_done) Map seen = {};

    put_header(out, "crontimer_problems", "gauge", "Problems of each kind.");
    for (Kind kind = 0; kind < N_PROBLEM_KINDS; kind++) {
        size_t n = 0;

        JSON_FOREACH(problem, problems) {
            n += streq(get_text(problem, "kind"), kind_to_string(kind));
        }
        buffer_printf(out, "crontimer_problems{kind=\"%s\"} %zu\n", kind_to_string(kind), n);
    }

    put_header(out, "crontimer_problem", "gauge", "Present while a job, a crontab or the host has this problem.");
    JSON_FOREACH(problem, problems) {
        _cleanup_(buffer_done) Buffer labels = {};

        put_label(&labels, '{', "kind", get_text(problem, "kind"));
        put_label(&labels, ',', "name", get_text(problem, "job"));
        put_label(&labels, ',', "file", get_text(problem, "file"));

        /* A series that came twice would spoil the whole file. */
        if (!map_get(&seen, labels.data))
            buffer_printf(out, "crontimer_problem%s} 1\n", labels.data);
        *map_slot(&seen, labels.data) = &seen;
    }
}

void metrics_format(const json_t *report, Buffer *out) {
    const json_t *jobs = json_object_get(report, "jobs");

    put_header(out, "crontimer_status_timestamp_seconds", "gauge", "When these metrics were taken.");
    buffer_printf(out, "crontimer_status_timestamp_seconds %" PRIi64 "\n", (int64_t)get_time(report, "time"));
    put_header(out, "crontimer_jobs", "gauge", "Jobs on this host.");
    buffer_printf(out, "crontimer_jobs %zu\n", json_array_size(jobs));
    put_problems(out, json_object_get(report, "problems"));

    FOREACH_ARRAY(metric, job_metrics, ELEMENTSOF(job_metrics)) {
        put_header(out, metric->name, metric->counter ? "counter" : "gauge", metric->help);
        JSON_FOREACH(job, jobs) {
            double value = metric->counter   ? (double)get_number(job, metric->counter)
                           : metric->instant ? (double)get_time(job, metric->instant)
                                             : metric->gauge(job);

            if (value < 0)
                continue;
            /* Prometheus keeps the label "job" for itself. */
            buffer_puts(out, metric->name);
            put_label(out, '{', "name", get_text(job, "job"));
            put_label(out, ',', "user", get_text(job, "user"));
            buffer_printf(out, "} %.15g\n", value);
        }
    }
}
