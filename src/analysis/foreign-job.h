/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* A job as another scheduler would start it. This goes by the job's own line: what a cron makes of the file around it
 * (a bad line elsewhere, CRLF, no final newline) is left to the caller. */

#include "analysis/schedulers.h"
#include "crontab/job.h"

typedef enum Reading {
    READING_STARTS,
    READING_NEVER,   /* the line is refused, or matches no time */
    READING_UNKNOWN, /* its starts are random, or do not follow from the clock */
} Reading;

typedef struct ForeignJob {
    const Scheduler *scheduler;
    const Job *job;
    Reading reading;
    /* Why it reads the line in another way, such as "has no CRON_TZ"; NULL if only clock changes can differ. */
    const char *remark;
    Calendar calendar;
    const Zone *zone;
    const Zone *pausing_zone; /* nothing starts while this zone repeats a stretch; may be NULL */
    ChangeRules rules;
} ForeignJob;

typedef struct ForeignStart {
    time_t at;
    unsigned count;  /* more than one where each skipped time is made up; 0 if undocumented */
    time_t moved_by; /* how long after the clock change a skipped time starts */
} ForeignStart;

ForeignJob foreign_job_from(const Scheduler *scheduler, const Job *job, const Zone *host_zone);

/* Its first start strictly after `after`. False unless the reading is READING_STARTS. */
bool foreign_job_next(const ForeignJob *foreign, time_t after, ForeignStart *ret);

typedef enum Mark {
    MARK_NONE, /* neither starts */
    MARK_SAME,
    MARK_LOST,
    MARK_DOUBLED,
    MARK_EXTRA,
    MARK_LATER, /* our start, which it makes later */
    MARK_LATE,  /* that later start */
    MARK_UNDOCUMENTED,
} Mark;

const char *mark_to_string(Mark mark);

/* How it differs from us at one instant. */
Mark foreign_job_mark(const ForeignJob *foreign, time_t at);

/* The first instant in (after, until] with a mark other than MARK_SAME and MARK_NONE. */
bool foreign_job_next_difference(const ForeignJob *foreign, time_t after, time_t until, time_t *ret);
