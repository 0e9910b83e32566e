/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <string.h>

#include "base/buffer.h"
#include "notify/expectation.h"

#define YEAR (366 * SEC_PER_DAY)
#define COMMON_YEAR 2001
#define LEAP_YEAR 2004

/* Two fields together: each of `columns` in each of `rows`. */
typedef struct Grid {
    uint64_t rows, columns;
} Grid;

typedef struct Fields {
    Grid times; /* hours and minutes */
    Grid dates; /* months and days */
    uint64_t weekdays;
    time_t slack;
} Fields;

static int grid_size(Grid grid) {
    return __builtin_popcountll(grid.rows) * __builtin_popcountll(grid.columns);
}

/* The largest grid that repeats one of the rows, and holds nothing `forbidden`. */
static Grid largest_grid(const uint64_t *wanted, const uint64_t *forbidden, size_t n) {
    Grid best = {};

    for (size_t model = 0; model < n; model++) {
        Grid grid = {.columns = wanted[model]};

        for (size_t row = 0; row < n; row++)
            if ((grid.columns & wanted[row]) && !(grid.columns & forbidden[row]))
                grid.rows |= BIT(row);
        if (grid_size(grid) > grid_size(best))
            best = grid;
    }
    return best;
}

/* The times that fall `days_later` than their local date in UTC; with `any_date`, all of them. */
static Grid utc_times(const Calendar *calendar, int offset, int days_later, bool any_date) {
    uint64_t wanted[24] = {}, forbidden[24];

    for (int local = 0; local < MINUTES_PER_DAY; local++) {
        int64_t utc = local - offset / SEC_PER_MINUTE, minute = floor_mod(utc, MINUTES_PER_DAY);

        if ((calendar->minutes[local / 60] & BIT(local % 60)) &&
            (any_date || floor_div(utc, MINUTES_PER_DAY) == days_later))
            wanted[minute / 60] |= BIT(minute % 60);
    }
    for (size_t hour = 0; hour < 24; hour++)
        forbidden[hour] = ~wanted[hour];
    return largest_grid(wanted, forbidden, 24);
}

static Grid moved_dates(Grid dates, int days_later) {
    static const int years[] = {COMMON_YEAR, LEAP_YEAR};
    uint64_t wanted[13] = {}, forbidden[13] = {};

    FOREACH_ARRAY(year, years, ELEMENTSOF(years))
        for (int64_t day = days_from_date(*year, 1, 1); day < days_from_date(*year + 1, 1, 1); day++) {
            Date utc = date_from_days(day), local = date_from_days(day - days_later);
            bool runs = (dates.rows & BIT(local.month)) && (dates.columns & BIT(local.day));

            (runs ? wanted : forbidden)[utc.month] |= BIT(utc.day);
        }
    for (size_t month = 1; month <= 12; month++)
        wanted[month] &= ~forbidden[month];
    return largest_grid(wanted, forbidden, 13);
}

static int month_length(int year, int month) {
    return date_from_days(days_from_date(year, month + 1, 0)).day;
}

/* Cron has no "last day of the month", so name the earliest that it can be, and wait for the latest. */
static void expect_last_day(Fields *fields, uint64_t next_months) {
    int shortest = 31, longest = 28;

    fields->dates.rows = 0;
    for (int month = 1; month <= 12; month++)
        if (next_months & BIT(month % 12 + 1)) {
            fields->dates.rows |= BIT(month);
            shortest = MIN(shortest, month_length(COMMON_YEAR, month));
            longest = MAX(longest, month_length(LEAP_YEAR, month));
        }
    fields->dates.columns = BIT(shortest);
    fields->slack = (longest - shortest) * SEC_PER_DAY;
}

static Fields utc_fields(const Calendar *calendar, int offset, int days_later) {
    Grid dates = {.rows = calendar->months, .columns = calendar->days};
    uint64_t weekdays = calendar->weekdays;

    /* Of two day fields that each suffice, one is enough. */
    if (calendar->either_day) {
        weekdays = dates.columns == ALL_DAYS ? ALL_WEEKDAYS : weekdays;
        dates.columns = ALL_DAYS;
    }

    unsigned turn = (unsigned)floor_mod(days_later, 7);
    Fields fields = {
        .times = utc_times(calendar, offset, days_later, calendar_has_every_date(calendar)),
        .dates = days_later == 0 ? dates : moved_dates(dates, days_later),
        .weekdays = (weekdays << turn | weekdays >> (7 - turn)) & ALL_WEEKDAYS,
    };
    if (days_later < 0 && dates.columns == BIT(1))
        expect_last_day(&fields, dates.rows);

    /* Parsers differ on what two restricted day fields mean. */
    bool usable = grid_size(fields.dates) > 0 && fields.weekdays != 0 &&
                  (fields.dates.columns == ALL_DAYS || fields.weekdays == ALL_WEEKDAYS);
    return usable ? fields : (Fields){};
}

static void put_field(Buffer *out, uint64_t values, uint64_t all) {
    int low = __builtin_ctzll(all), count = __builtin_popcountll(all);

    if (out->size > 0)
        buffer_putc(out, ' ');

    /* Parsers differ on where a step begins in a field that counts from 1. */
    for (int step = 1; step <= (low == 0 ? count / 2 : 1); step++) {
        uint64_t stepped = 0;

        for (int value = low; value < low + count; value += step)
            stepped |= BIT(value);
        if (values == stepped && count % step == 0) {
            buffer_printf(out, step == 1 ? "*" : "*/%i", step);
            return;
        }
    }

    while (values != 0) {
        int first = __builtin_ctzll(values), end = first + __builtin_ctzll(~(values >> first));

        buffer_printf(out, end > first + 1 ? "%i-%i" : "%i", first, end - 1);
        values &= ~(BIT(end) - 1);
        if (values != 0)
            buffer_putc(out, ',');
    }
}

static Expectation expect_plain_days(const Calendar *calendar, const Zone *zone, time_t now) {
    int ahead = zone_offset(zone, now), behind = ahead;
    bool whole_hours = true;
    Transition change = {.at = now};

    while (zone_next_transition(zone, change.at, now + YEAR, &change)) {
        ahead = MAX(ahead, change.after);
        behind = MIN(behind, change.after);
        whole_hours = whole_hours && (change.after - change.before) % SEC_PER_HOUR == 0;
    }

    Fields best = {};
    for (int days_later = -1; days_later <= 1; days_later++) {
        Fields fields = utc_fields(calendar, ahead, days_later);

        if (grid_size(fields.times) > grid_size(best.times))
            best = fields;
    }
    if (grid_size(best.times) == 0)
        return (Expectation){};

    Buffer text = {};
    put_field(&text, best.times.columns, ALL_MINUTES);
    put_field(&text, best.times.rows, ALL_HOURS);
    put_field(&text, best.dates.columns, ALL_DAYS);
    put_field(&text, best.dates.rows, ALL_MONTHS);
    put_field(&text, best.weekdays, ALL_WEEKDAYS);

    time_t shift = whole_hours && calendar_is_hourly(calendar) ? 0 : ahead - behind;
    return (Expectation){.fields = buffer_take(&text), .slack = best.slack + shift};
}

/* The first day that the calendar takes of a month that starts on `weekday`, or 0. */
static int first_day(const Calendar *calendar, int weekday, int length) {
    for (int day = 1; day <= length; day++)
        if (calendar_matches_day(calendar, day, (weekday + day - 1) % 7, length))
            return day;
    return 0;
}

/* Names the earliest date that a month's first start can have, and waits for the latest. Months that may have no start
 * are left out. */
static Expectation expect_moving_day(const Calendar *calendar, const Zone *zone, time_t now) {
    int earliest = MONTH_DAYS_MAX, latest = 0;
    Calendar plain = {.months = calendar->months, .weekdays = ALL_WEEKDAYS};

    for (int length = MONTH_DAYS_MIN; length <= MONTH_DAYS_MAX; length++)
        for (int weekday = 0; weekday < 7; weekday++)
            if (first_day(calendar, weekday, length) == 0)
                plain.months &= ~months_of_length(length);
    if (plain.months == 0)
        return (Expectation){};

    for (int length = MONTH_DAYS_MIN; length <= MONTH_DAYS_MAX; length++)
        for (int weekday = 0; weekday < 7 && (plain.months & months_of_length(length)); weekday++) {
            earliest = MIN(earliest, first_day(calendar, weekday, length));
            latest = MAX(latest, first_day(calendar, weekday, length));
        }
    plain.days = BIT(earliest);
    memcpy(plain.minutes, calendar->minutes, sizeof plain.minutes);

    Expectation expectation = expect_plain_days(&plain, zone, now);
    expectation.slack += expectation.fields ? (latest - earliest) * SEC_PER_DAY : 0;
    return expectation;
}

static Expectation expect_calendar(const Calendar *calendar, const Zone *zone, time_t now) {
    Calendar plain = *calendar;

    /* Without its relative days a calendar has fewer starts, and no other ones. */
    plain.relative = (RelativeDays){};
    if (plain.either_day && plain.weekdays == 0) {
        plain.either_day = false;
        plain.weekdays = ALL_WEEKDAYS;
    }

    Expectation expectation = calendar_is_empty(&plain) ? (Expectation){} : expect_plain_days(&plain, zone, now);
    return expectation.fields ? expectation : expect_moving_day(calendar, zone, now);
}

Expectation expectation_of_job(const Job *job, time_t now) {
    const Schedule *schedule = &job->schedule;
    Calendar daily = {.days = ALL_DAYS, .months = ALL_MONTHS, .weekdays = ALL_WEEKDAYS};

    if (schedule_has_calendar(schedule))
        return expect_calendar(&schedule->calendar, job->zone, now);

    if (schedule->class == SCHEDULE_EVERY && SEC_PER_DAY % schedule->period == 0) {
        for (int minute = 0; minute < MINUTES_PER_DAY; minute++)
            if (minute * SEC_PER_MINUTE % schedule->period == 0)
                daily.minutes[minute / 60] |= BIT(minute % 60);
        return expect_calendar(&daily, zone_utc(), now);
    }

    if (schedule->class == SCHEDULE_PERIODIC && schedule->period_days == 1) {
        memcpy(daily.minutes, schedule->calendar.minutes, sizeof daily.minutes);
        return expect_calendar(&daily, job->zone, now);
    }
    return (Expectation){};
}
