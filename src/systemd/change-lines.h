/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* OnCalendar= lines in UTC for the starts that a local line misses when the clocks change. They are for timers that no
 * gate stands behind, so they name those starts and no others. */

#include "base/buffer.h"
#include "base/clock.h"

/* Long enough for a yearly change to fall on each of the seven dates that its rule allows. */
#define CHANGE_YEARS 12

typedef struct HourOfStarts HourOfStarts;

/* The starts of one schedule, in CHANGE_YEARS years from `first_year`. */
typedef struct ChangeLines {
    int first_year;
    /* No line may match a time before the first start. When a running timer gets a line that matches since it last
     * elapsed, systemd starts it at once. */
    bool only_ahead;
    bool only_dated; /* the schedule does not hold for every year */
    HourOfStarts *hours;
    size_t n;
} ChangeLines;

void change_lines_done(ChangeLines *lines);

/* In the order of time. Within an hour, each minute must come with the same seconds. */
void change_lines_add(ChangeLines *lines, time_t start, bool skipped);

/* Appends the lines of `n` schedules, under comments. Returns whether some hold for one date only. */
bool change_lines_put(Buffer *out, ChangeLines *schedules, size_t n, time_t now);
