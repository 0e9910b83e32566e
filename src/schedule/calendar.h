/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* A set of wall-clock minutes. It knows nothing of zones. */

#include "base/clock.h"

#define ALL_MINUTES (BIT(60) - 1)
#define ALL_HOURS (BIT(24) - 1)
#define ALL_DAYS (BIT(32) - 2)
#define ALL_MONTHS (BIT(13) - 2)
#define ALL_WEEKDAYS (BIT(7) - 1)
#define MINUTES_PER_DAY (24 * 60)

#define MONTH_DAYS_MIN 28
#define MONTH_DAYS_MAX 31

/* Days whose date depends on the month's length, or on where its weekends fall. Bit N stands for the number N. */
typedef struct RelativeDays {
    uint32_t before_last;         /* L-N; L is bit 0 */
    uint32_t nearest;             /* NW */
    uint32_t nearest_before_last; /* L-NW */
    uint32_t last_weekdays;       /* NL, the only one that is written in the day of week */
} RelativeDays;

static inline bool relative_days_in_day_field(const RelativeDays *relative) {
    return (relative->before_last | relative->nearest | relative->nearest_before_last) != 0;
}

static inline bool relative_days_any(const RelativeDays *relative) {
    return relative_days_in_day_field(relative) || relative->last_weekdays != 0;
}

/* Bit N stands for the value N. */
typedef struct Calendar {
    uint64_t minutes[24]; /* by hour, since a delay moves some minutes into the next hour */
    uint64_t days, months, weekdays;
    RelativeDays relative;
    bool either_day; /* a date needs to match only one of the two day fields */
} Calendar;

/* The months that have `length` days, in some year at least. */
uint64_t months_of_length(int length);

/* Whether the day fields take this day of a month that has `length` days. */
bool calendar_matches_day(const Calendar *calendar, int day, int weekday, int length);
bool calendar_matches_date(const Calendar *calendar, Date date);
bool calendar_has_every_date(const Calendar *calendar);
bool calendar_is_empty(const Calendar *calendar);
uint64_t calendar_hours(const Calendar *calendar);
/* Whether it holds the same minutes in every hour of every day. */
bool calendar_is_hourly(const Calendar *calendar);

/* The first minute in the set strictly after `wall`. The set must not be empty. */
time_t calendar_next(const Calendar *calendar, time_t wall);

/* How many minutes later every time can be without landing on a date that the set lacks. */
unsigned calendar_room_to_shift(const Calendar *calendar);
void calendar_shift(Calendar *calendar, unsigned minutes);
