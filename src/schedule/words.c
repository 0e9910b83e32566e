/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <inttypes.h>

#include "base/buffer.h"
#include "schedule/words.h"

/* Up to this many values read better as a list than as a rule. */
#define LISTED_MAX 4
/* Times that follow no rule are listed up to this many. */
#define TIMES_MAX 6
#define STRETCHES_MAX 3

#define WEEKEND (BIT(0) | BIT(6))

typedef void (*PutValue)(Buffer *out, unsigned value);

static void put_plain(Buffer *out, unsigned value) {
    buffer_put_number(out, value, 1);
}

static void put_ordinal(Buffer *out, unsigned day) {
    static const char *const endings[] = {"th", "st", "nd", "rd"};

    buffer_printf(out, "%u%s", day, endings[day / 10 == 1 || day % 10 > 3 ? 0 : day % 10]);
}

static void put_month(Buffer *out, unsigned month) {
    static const char *const names[] = {"January", "February", "March",     "April",   "May",      "June",
                                        "July",    "August",   "September", "October", "November", "December"};

    buffer_puts(out, names[month - 1]);
}

/* Monday is 0 here, so that a week reads in its usual order. */
static void put_weekday(Buffer *out, unsigned weekday) {
    static const char *const names[] = {"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"};

    buffer_puts(out, names[weekday]);
}

static void put_time(Buffer *out, unsigned minute_of_day) {
    buffer_printf(out, "%02u:%02u", minute_of_day / 60, minute_of_day % 60);
}

static void put_separator(Buffer *out, bool first, bool last) {
    if (!first)
        buffer_puts(out, last ? " and " : ", ");
}

static unsigned count(uint64_t values) {
    return (unsigned)__builtin_popcountll(values);
}

static unsigned lowest(uint64_t values) {
    return (unsigned)__builtin_ctzll(values);
}

/* The distance between neighbours if it is always the same, or else 0. */
static unsigned even_step(uint64_t values) {
    uint64_t rest = values & (values - 1);

    if (rest == 0)
        return 0;

    unsigned step = lowest(rest) - lowest(values);
    return (values & (values << step)) == rest ? step : 0;
}

/* "1, 3 and 5 to 9" */
static void put_list(Buffer *out, uint64_t values, PutValue put) {
    for (bool first = true; values != 0; first = false) {
        unsigned from = lowest(values), n = lowest(~(values >> from)), to = n >= 3 ? from + n - 1 : from;

        values &= ~(BIT(to + 1) - 1);
        put_separator(out, first, values == 0);
        put(out, from);
        if (to > from) {
            buffer_puts(out, " to ");
            put(out, to);
        }
    }
}

/* The same, but a long even series is "0, 7, 14, ... 56". */
static void put_numbers(Buffer *out, uint64_t values, PutValue put) {
    unsigned step = even_step(values);

    if (step < 2 || count(values) <= TIMES_MAX) {
        put_list(out, values, put);
        return;
    }
    for (unsigned i = 0; i < 3; i++) {
        put(out, lowest(values) + i * step);
        buffer_puts(out, ", ");
    }
    buffer_puts(out, "... ");
    put(out, lowest(values) + (count(values) - 1) * step);
}

/* "90 seconds", "1 hour 30 minutes"; after "every", a single unit needs no number. */
static void put_span(Buffer *out, time_t seconds, bool after_every) {
    static const struct {
        time_t seconds;
        const char *name;
    } units[] = {{SEC_PER_DAY, "day"}, {SEC_PER_HOUR, "hour"}, {SEC_PER_MINUTE, "minute"}, {1, "second"}};
    const char *space = "";

    FOREACH_ARRAY(unit, units, ELEMENTSOF(units)) {
        int64_t n = seconds / unit->seconds;

        /* People say "90 minutes" and "36 hours". */
        if (n == 0 || (!*space && n < 3 && seconds % unit->seconds != 0))
            continue;
        if (after_every && !*space && seconds == unit->seconds)
            buffer_puts(out, unit->name);
        else
            buffer_printf(out, "%s%" PRIi64 " %s%s", space, n, unit->name, n == 1 ? "" : "s");
        seconds %= unit->seconds;
        space = " ";
    }
}

static void put_every(Buffer *out, time_t seconds) {
    buffer_puts(out, "every ");
    put_span(out, seconds, /* after_every= */ true);
}

static void put_minutes(Buffer *out, uint64_t minutes) {
    buffer_puts(out, count(minutes) == 1 ? "at minute " : "at minutes ");
    put_numbers(out, minutes, put_plain);
}

static bool divides_hour(uint64_t minutes) {
    return (minutes & BIT(0)) && even_step(minutes) * count(minutes) == 60;
}

static void put_hourly(Buffer *out, uint64_t minutes) {
    if (divides_hour(minutes))
        put_every(out, even_step(minutes) * SEC_PER_MINUTE);
    else if (minutes == BIT(0))
        buffer_puts(out, "every hour on the hour");
    else {
        buffer_puts(out, "every hour ");
        put_minutes(out, minutes);
    }
}

/* "every 15 minutes from 01:00 to 05:45", if the times form a few stretches with one step. */
static bool put_stretches(Buffer *out, const unsigned *times, size_t n) {
    unsigned step = times[1] - times[0];
    size_t ends[STRETCHES_MAX], n_stretches = 0;

    for (size_t first = 0, i = 1; i <= n; i++) {
        if (i < n && times[i] - times[i - 1] == step)
            continue;
        if (n_stretches == STRETCHES_MAX || i - first < 3)
            return false;
        ends[n_stretches++] = first = i;
    }

    put_every(out, step * SEC_PER_MINUTE);
    buffer_putc(out, ' ');
    for (size_t i = 0; i < n_stretches; i++) {
        put_separator(out, i == 0, i + 1 == n_stretches);
        buffer_puts(out, "from ");
        put_time(out, times[i == 0 ? 0 : ends[i - 1]]);
        buffer_puts(out, " to ");
        put_time(out, times[ends[i] - 1]);
    }
    return true;
}

/* "at minutes 5 and 20 of hours 9 to 17", for each group of hours that have the same minutes. */
static void put_by_hour(Buffer *out, const Calendar *calendar) {
    for (uint64_t left = calendar_hours(calendar); left != 0;) {
        uint64_t minutes = calendar->minutes[lowest(left)], hours = 0;

        for (unsigned hour = 0; hour < 24; hour++)
            if (calendar->minutes[hour] == minutes)
                hours |= BIT(hour);
        left &= ~hours;

        if (divides_hour(minutes))
            put_hourly(out, minutes);
        else
            put_minutes(out, minutes);
        buffer_puts(out, count(hours) == 1 ? " of hour " : " of hours ");
        put_numbers(out, hours, put_plain);
        if (left != 0)
            buffer_puts(out, ", and ");
    }
}

static void put_times(Buffer *out, const Calendar *calendar) {
    unsigned times[MINUTES_PER_DAY];
    size_t n = 0;

    for (unsigned hour = 0; hour < 24; hour++)
        for (uint64_t left = calendar->minutes[hour]; left != 0; left &= left - 1)
            times[n++] = hour * 60 + lowest(left);

    if (n > LISTED_MAX && put_stretches(out, times, n))
        return;
    if (n > TIMES_MAX) {
        put_by_hour(out, calendar);
        return;
    }

    buffer_puts(out, "at ");
    for (size_t i = 0; i < n; i++) {
        put_separator(out, i == 0, i + 1 == n);
        put_time(out, times[i]);
    }
}

static void put_weekday_list(Buffer *out, uint64_t weekdays) {
    put_list(out, weekdays >> 1 | (weekdays & 1) << 6, put_weekday);
}

static void put_weekdays_in_months(Buffer *out, uint64_t weekdays, uint64_t months) {
    if (weekdays == ALL_WEEKDAYS)
        buffer_puts(out, "every day");
    else if (weekdays == WEEKEND)
        buffer_puts(out, "on weekends");
    else if (weekdays == (ALL_WEEKDAYS & ~WEEKEND))
        buffer_puts(out, "on weekdays");
    else {
        buffer_puts(out, "every ");
        put_weekday_list(out, weekdays);
    }

    if (months != ALL_MONTHS) {
        buffer_puts(out, " in ");
        put_list(out, months, put_month);
    }
}

static void put_of_months(Buffer *out, uint64_t months, bool some_lack_it) {
    buffer_puts(out, " of ");
    if (months != ALL_MONTHS)
        put_list(out, months, put_month);
    else
        buffer_puts(out, some_lack_it ? "each month that has one" : "every month");
}

static void put_before_last(Buffer *out, unsigned days) {
    if (days == 0)
        buffer_puts(out, "the last day");
    else if (days == 1)
        buffer_puts(out, "the day before the last day");
    else
        buffer_printf(out, "the day %u days before the last day", days);
}

static void put_nearest(Buffer *out, unsigned day) {
    buffer_puts(out, day == 1 ? "the first weekday" : "the weekday nearest the ");
    if (day != 1)
        put_ordinal(out, day);
}

static void put_nearest_before_last(Buffer *out, unsigned days) {
    buffer_puts(out, days == 0 ? "the last weekday" : "the weekday nearest ");
    if (days != 0)
        put_before_last(out, days);
}

static void put_days_of_months(Buffer *out, const Calendar *calendar) {
    const RelativeDays *relative = &calendar->relative;
    const struct {
        uint64_t values;
        PutValue put;
    } forms[] = {
        {relative->nearest, put_nearest},
        {relative->before_last, put_before_last},
        {relative->nearest_before_last, put_nearest_before_last},
    };
    unsigned left = count(relative->nearest) + count(relative->before_last) + count(relative->nearest_before_last);
    bool first = calendar->days == 0;

    buffer_puts(out, "on ");
    if (calendar->days != 0) {
        buffer_puts(out, "the ");
        put_numbers(out, calendar->days, put_ordinal);
    }
    FOREACH_ARRAY(form, forms, ELEMENTSOF(forms))
        for (uint64_t values = form->values; values != 0; values &= values - 1, first = false) {
            put_separator(out, first, --left == 0);
            form->put(out, lowest(values));
        }

    uint64_t reach =
        calendar->days | relative->nearest | (uint64_t)(relative->before_last | relative->nearest_before_last) << 1;
    put_of_months(out, calendar->months, lowest(reach) > MONTH_DAYS_MIN);
}

/* "on the first and third Friday of every month", if the days are whole weeks from the 1st and both fields count. */
static bool put_nth_weekday(Buffer *out, const Calendar *calendar) {
    static const char *const names[] = {"first", "second", "third", "fourth", "fifth"};
    uint64_t weeks = 0;

    if (calendar->either_day || count(calendar->weekdays) != 1 || relative_days_any(&calendar->relative))
        return false;
    for (unsigned week = 0; week < ELEMENTSOF(names); week++) {
        uint64_t days = (ALL_WEEKDAYS << (1 + 7 * week)) & ALL_DAYS;

        if ((calendar->days & days) == days)
            weeks |= BIT(week);
        else if (calendar->days & days)
            return false;
    }

    buffer_puts(out, "on the ");
    for (uint64_t left = weeks; left != 0; left &= left - 1) {
        put_separator(out, left == weeks, count(left) == 1);
        buffer_puts(out, names[lowest(left)]);
    }
    buffer_putc(out, ' ');
    put_weekday_list(out, calendar->weekdays);
    put_of_months(out, calendar->months, lowest(calendar->days) > MONTH_DAYS_MIN);
    return true;
}

static void put_last_weekdays(Buffer *out, uint64_t weekdays) {
    buffer_puts(out, "the last ");
    put_weekday_list(out, weekdays);
}

static void put_weekday_field(Buffer *out, const Calendar *calendar) {
    uint64_t last = calendar->relative.last_weekdays & ~calendar->weekdays;

    if (calendar->weekdays != 0)
        put_weekdays_in_months(out, calendar->weekdays, calendar->months);
    if (last != 0) {
        buffer_puts(out, calendar->weekdays != 0 ? ", and on " : "on ");
        put_last_weekdays(out, last);
        put_of_months(out, calendar->months, /* some_lack_it= */ false);
    }
}

static void put_weekday_condition(Buffer *out, const Calendar *calendar) {
    uint64_t last = calendar->relative.last_weekdays & ~calendar->weekdays;

    buffer_puts(out, ", but only on ");
    put_weekday_list(out, calendar->weekdays);
    if (last != 0) {
        buffer_puts(out, calendar->weekdays != 0 ? " or on " : "");
        put_last_weekdays(out, last);
    }
}

static void put_dates(Buffer *out, const Calendar *calendar) {
    bool any_day = calendar->days == ALL_DAYS, any_weekday = calendar->weekdays == ALL_WEEKDAYS;

    if (calendar->either_day && (any_day || any_weekday))
        put_weekdays_in_months(out, ALL_WEEKDAYS, calendar->months);
    else if (any_day || (calendar->days == 0 && !relative_days_in_day_field(&calendar->relative)))
        put_weekday_field(out, calendar);
    else if (!put_nth_weekday(out, calendar)) {
        put_days_of_months(out, calendar);
        if (any_weekday || (calendar->weekdays | calendar->relative.last_weekdays) == 0)
            return;
        if (calendar->either_day) {
            buffer_puts(out, ", and also ");
            put_weekday_field(out, calendar);
        } else
            put_weekday_condition(out, calendar);
    }
}

static void put_calendar(Buffer *out, const Calendar *calendar) {
    bool all_day = true;

    for (unsigned hour = 1; hour < 24; hour++)
        all_day = all_day && calendar->minutes[hour] == calendar->minutes[0];

    if (all_day)
        put_hourly(out, calendar->minutes[0]);
    else
        put_times(out, calendar);

    if (!calendar_is_hourly(calendar)) {
        buffer_putc(out, ' ');
        put_dates(out, calendar);
    }
}

static void put_periodic(Buffer *out, const Schedule *schedule) {
    if (schedule->period_months == 0)
        put_every(out, schedule->period_days * SEC_PER_DAY);
    else if (schedule->period_months == 1 || schedule->period_months == 12)
        buffer_puts(out, schedule->period_months == 1 ? "every month" : "every year");
    else
        buffer_printf(out, "every %i months", schedule->period_months);

    buffer_putc(out, ' ');
    put_times(out, &schedule->calendar);
    buffer_puts(out, ", or later if the machine was off");
}

char *schedule_in_words(const Schedule *schedule) {
    Buffer out = {};

    switch (schedule->class) {
    case SCHEDULE_FIXED:
    case SCHEDULE_WINDOW:
    case SCHEDULE_INTERVAL:
        put_calendar(&out, &schedule->calendar);
        break;
    case SCHEDULE_EVERY:
        put_every(&out, schedule->period);
        break;
    case SCHEDULE_AFTER_RUN:
        put_span(&out, schedule->period, /* after_every= */ false);
        buffer_puts(&out, " after the last run ended");
        break;
    case SCHEDULE_PERIODIC:
        put_periodic(&out, schedule);
        break;
    case SCHEDULE_BOOT:
        buffer_puts(&out, "once at each boot");
        break;
    }
    return buffer_take(&out);
}
