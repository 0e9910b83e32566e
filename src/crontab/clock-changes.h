/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The coming clock changes, and what they do to a job. */

#include "crontab/job.h"

typedef struct Changes {
    Transition items[2];
    size_t n;
} Changes;

/* The next two, if they come within two years. */
Changes changes_ahead(const Zone *zone, time_t now);

static inline bool change_skips(const Transition *change) {
    return change->after > change->before;
}

/* The calendar's wall-clock times that a change skips or repeats. */
typedef struct Touched {
    unsigned n;
    time_t first, last;
} Touched;

Touched change_touches(const Transition *change, const Calendar *calendar);

/* "02:30" and "2027-03-14" */
TimeText wall_time_text(time_t wall);
TimeText wall_date_text(time_t wall);

/* "on 2027-03-14 the clocks go from 02:00 to 03:00" */
char *change_in_words(const Transition *change);
/* "02:30 is skipped, so the job starts once at 03:00" */
char *change_effect_in_words(const Transition *change, const Job *job);
