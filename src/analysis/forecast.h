/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* What the coming clock changes do to a timer that is not ours. */

#include "analysis/timer-line.h"

#define FORECAST_SPAN (SEC_PER_DAY * 731)

typedef struct TimerLines {
    TimerLine **items; /* borrowed; those of the timer's author come first */
    size_t n, n_authored;
    time_t spread; /* how long after a time of its calendar the timer may elapse */
} TimerLines;

typedef enum FaultKind {
    FAULT_LOST,
    FAULT_DOUBLED,
    FAULT_EXTRA,
    N_FAULT_KINDS,
} FaultKind;

typedef struct Fault {
    FaultKind kind;
    bool certain; /* or else it depends on when, within the spread, the timer elapses */
    const Zone *zone;
    Transition change;
    Instants starts;     /* a start for a skipped time is due at the change */
    time_t skipped_wall; /* the first such time, or 0 */
} Fault;

typedef struct Forecast {
    Fault *faults;
    size_t n;
} Forecast;

Forecast forecast_timer(const TimerLines *lines, time_t now);
void forecast_done(Forecast *forecast);
size_t forecast_count_lost(const Forecast *forecast);

/* The starts in (after, until] that the author's lines ask for. */
Instants timer_lines_due(const TimerLines *lines, time_t after, time_t until);

const char *fault_kind_to_string(FaultKind kind);
/* "It loses the start for 01:50: on 2027-03-28 the clocks go forward from 01:00 to 02:00." */
char *fault_in_words(const Fault *fault);
