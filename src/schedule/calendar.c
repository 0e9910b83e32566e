/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <string.h>

#include "schedule/calendar.h"

enum {
    SUNDAY = 0,
    MONDAY = 1,
    FRIDAY = 5,
    SATURDAY = 6
};

uint64_t months_of_length(int length) {
    const uint64_t february = BIT(2), short_months = BIT(4) | BIT(6) | BIT(9) | BIT(11);

    return length == 31 ? ALL_MONTHS & ~(february | short_months) : length == 30 ? short_months : february;
}

/* Whether a W form aims at this day, which the month need not have. */
static bool is_aimed_at(const RelativeDays *relative, int day, int length) {
    return day >= 1 && day <= length && length <= MONTH_DAYS_MAX &&
           ((relative->nearest & BIT(day)) || (relative->nearest_before_last & BIT(length - day)));
}

/* The nearest weekday is never in another month: a Saturday the 1st gives the 3rd. */
static bool is_nearest_weekday(const RelativeDays *relative, int day, int weekday, int length) {
    if (weekday == SATURDAY || weekday == SUNDAY)
        return false;
    if (is_aimed_at(relative, day, length))
        return true;
    if (weekday == FRIDAY)
        return is_aimed_at(relative, day + 1, length) || (day + 2 == length && is_aimed_at(relative, length, length));
    return weekday == MONDAY &&
           (is_aimed_at(relative, day - 1, length) || (day == 3 && is_aimed_at(relative, 1, length)));
}

bool calendar_matches_day(const Calendar *calendar, int day, int weekday, int length) {
    const RelativeDays *relative = &calendar->relative;
    bool by_day = (calendar->days & BIT(day)) || (relative->before_last & BIT(length - day)) ||
                  is_nearest_weekday(relative, day, weekday, length);
    bool by_weekday = (calendar->weekdays | (day + 7 > length ? relative->last_weekdays : 0)) & BIT(weekday);

    return calendar->either_day ? by_day || by_weekday : by_day && by_weekday;
}

bool calendar_matches_date(const Calendar *calendar, Date date) {
    if (!(calendar->months & BIT(date.month)))
        return false;

    /* Only relative days need the true length, and this is called for each day of a search. */
    int length = relative_days_any(&calendar->relative)
                     ? (int)(days_from_date(date.year, date.month + 1, 1) - days_from_date(date.year, date.month, 1))
                     : MONTH_DAYS_MAX;
    return calendar_matches_day(calendar, date.day, date.weekday, length);
}

bool calendar_has_every_date(const Calendar *calendar) {
    bool days = calendar->days == ALL_DAYS, weekdays = calendar->weekdays == ALL_WEEKDAYS;

    return calendar->months == ALL_MONTHS && (calendar->either_day ? days || weekdays : days && weekdays);
}

uint64_t calendar_hours(const Calendar *calendar) {
    uint64_t hours = 0;

    for (int hour = 0; hour < 24; hour++)
        if (calendar->minutes[hour] != 0)
            hours |= BIT(hour);
    return hours;
}

bool calendar_is_hourly(const Calendar *calendar) {
    for (int hour = 1; hour < 24; hour++)
        if (calendar->minutes[hour] != calendar->minutes[0])
            return false;
    return calendar_has_every_date(calendar);
}

bool calendar_is_empty(const Calendar *calendar) {
    if (calendar_hours(calendar) == 0)
        return true;

    /* Every date falls on every weekday in some year. */
    for (int length = MONTH_DAYS_MAX; length >= MONTH_DAYS_MIN; length--)
        for (int day = 1; day <= length && (calendar->months & months_of_length(length)); day++)
            for (int weekday = 0; weekday < 7; weekday++)
                if (calendar_matches_day(calendar, day, weekday, length))
                    return false;
    return true;
}

/* The first minute of the day in the set from `first` on, or -1. */
static int next_minute_of_day(const Calendar *calendar, int first) {
    for (int hour = first / 60, minute = first % 60; hour < 24; hour++, minute = 0) {
        uint64_t left = calendar->minutes[hour] >> minute;

        if (left != 0)
            return hour * 60 + minute + __builtin_ctzll(left);
    }
    return -1;
}

time_t calendar_next(const Calendar *calendar, time_t wall) {
    int64_t minutes = floor_div(wall, SEC_PER_MINUTE) + 1, day = floor_div(minutes, MINUTES_PER_DAY);

    for (int first = (int)floor_mod(minutes, MINUTES_PER_DAY);; first = 0) {
        Date date = date_from_days(day);

        if (calendar_matches_date(calendar, date)) {
            int minute = next_minute_of_day(calendar, first);
            if (minute >= 0)
                return day * SEC_PER_DAY + minute * SEC_PER_MINUTE;
        }

        bool any_day = calendar->either_day || relative_days_in_day_field(&calendar->relative);
        uint64_t later_days = any_day ? 1 : calendar->days >> (date.day + 1);
        int64_t next_month = days_from_date(date.year, date.month + 1, 1);
        if ((calendar->months & BIT(date.month)) && later_days != 0)
            day = MIN(day + 1 + __builtin_ctzll(later_days), next_month);
        else
            day = next_month;
    }
}

unsigned calendar_room_to_shift(const Calendar *calendar) {
    if (calendar_has_every_date(calendar))
        return MINUTES_PER_DAY - 1;

    int hour = 63 - __builtin_clzll(calendar_hours(calendar)), minute = 63 - __builtin_clzll(calendar->minutes[hour]);
    return (unsigned)(MINUTES_PER_DAY - 1 - (hour * 60 + minute));
}

void calendar_shift(Calendar *calendar, unsigned minutes) {
    unsigned hours = minutes / 60, rest = minutes % 60;
    uint64_t shifted[24] = {};

    for (unsigned hour = 0; hour < 24; hour++) {
        shifted[(hour + hours) % 24] |= (calendar->minutes[hour] << rest) & ALL_MINUTES;
        shifted[(hour + hours + 1) % 24] |= calendar->minutes[hour] >> (60 - rest);
    }
    memcpy(calendar->minutes, shifted, sizeof shifted);
}
