/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Our starts of one job beside those of other schedulers, instant by instant. */

#include "analysis/foreign-job.h"

#define SCHEDULERS_MAX 16

typedef struct Span {
    time_t after, until;
} Span;

/* In order, and apart from each other. */
typedef struct Spans {
    Span items[4];
    size_t n;
} Spans;

/* The hours around the next two clock changes of the job's zone and of the host's, with a start on either side. Where
 * there are none, the next day. */
Spans spans_around_changes(const Job *job, const Zone *host_zone, time_t now);

typedef struct Row {
    time_t at;
    bool ours;
    Mark marks[SCHEDULERS_MAX];
    unsigned counts[SCHEDULERS_MAX];
} Row;

typedef struct Timeline {
    const ForeignJob *foreign_jobs;
    size_t n_foreign_jobs;
    time_t until, ours;
    ForeignStart theirs[SCHEDULERS_MAX];
} Timeline;

/* All stand for one job, and there is at least one. */
Timeline timeline_begin(const ForeignJob *foreign_jobs, size_t n_foreign_jobs, Span span);
bool timeline_next(Timeline *timeline, Row *ret);
