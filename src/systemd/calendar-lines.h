/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Sets of dates and times as OnCalendar= lines. `zone` is NULL for the host's. */

#include "base/buffer.h"
#include "schedule/calendar.h"

typedef struct Dates {
    int year;          /* 0 for `years` */
    const char *years; /* in systemd's words; NULL for any */
    uint64_t months, days, weekdays;
    bool from_end; /* day 1 is the month's last, and `days` is one stretch */
} Dates;

#define ANY_DATE ((Dates){.months = ALL_MONTHS, .days = ALL_DAYS, .weekdays = ALL_WEEKDAYS})

/* Explicit values and ranges only: systemd's step syntax has had faults. `names` may be NULL. */
void calendar_put_values(Buffer *out, uint64_t values, uint64_t all, const char *const *names);

void calendar_put_line(Buffer *out, Dates dates, uint64_t hours, uint64_t minutes, unsigned second, const char *zone);

/* One line for each group of hours that have the same minutes. Returns their number; `out` may be NULL. */
unsigned calendar_put_times(Buffer *out, Dates dates, const uint64_t minutes[24], const char *zone);

/* Lines for all the calendar's minutes and for no others, as an exported timer needs them. */
void calendar_put_lines(Buffer *out, const Calendar *calendar, const char *zone);
