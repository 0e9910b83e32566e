/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* One call of simulate, and its two kinds of output. */

#include "analysis/timeline.h"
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
Spans simulation_prepare(const Simulation *simulation, const Job *job, ForeignJob *ret_foreign_jobs);
int simulation_too_long(void);

/* These return an exit status. */
int simulation_print_tables(const Simulation *simulation);
int simulation_print_starts_json(const Simulation *simulation);
int simulation_print_rows_json(const Simulation *simulation);
