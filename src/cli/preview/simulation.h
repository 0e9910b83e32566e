/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* One call of simulate, and its two kinds of output. */

#include "analysis/timeline.h"
#include "base/exit-status.h"
#include "crontab/host.h"

/* For one job, and for all of a JSON array. */
#define SIMULATED_STARTS_MAX 2000000

typedef struct Simulation {
    const Host *host;
    const Scheduler *schedulers[SCHEDULERS_MAX];
    size_t n_schedulers;
    time_t until;   /* 0 for the hours around the next clock changes */
    uint64_t count; /* of starts or rows */
    bool of_file, unfolded;
} Simulation;

/* Fills in one ForeignJob for each scheduler, and returns the spans to show. */
static inline Spans simulation_prepare(const Simulation *simulation, const Job *job, ForeignJob *ret_foreign_jobs) {
    const Host *host = simulation->host;

    for (size_t i = 0; i < simulation->n_schedulers; i++)
        ret_foreign_jobs[i] = foreign_job_from(simulation->schedulers[i], job, host->zone);
    if (simulation->until == 0)
        return spans_around_changes(job, host->zone, host->now);
    return (Spans){{{host->now, simulation->until}}, 1};
}

static inline int simulation_too_long(void) {
    return usage_error("That would be more than %i starts. Give an earlier --until, or a lower -n.",
                       SIMULATED_STARTS_MAX);
}

/* These return an exit status. */
int simulation_print_tables(const Simulation *simulation);
int simulation_print_starts_json(const Simulation *simulation);
int simulation_print_rows_json(const Simulation *simulation);
