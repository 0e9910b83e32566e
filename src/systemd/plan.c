/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "systemd/plan.h"
#include "base/text.h"

#define DATED_MONTHS 26
/* @every with an odd period lists this many starts twice over, and is renewed after the first half. */
#define DATED_BATCH 16
/* Past this many lines, a daily pattern costs more than the list. */
#define PATTERN_LINES_MAX 12

/* Explicit values and ranges only: systemd's step syntax has had faults. */
static void put_values(Buffer *out, uint64_t values, uint64_t all, const char *const *names) {
    if (values == all) {
        buffer_putc(out, '*');
        return;
    }

    while (values != 0) {
        unsigned first = (unsigned)__builtin_ctzll(values), n = (unsigned)__builtin_ctzll(~(values >> first));
        unsigned last = n >= 3 ? first + n - 1 : first;

        for (unsigned value = first;; value = last) {
            if (names)
                buffer_puts(out, names[value]);
            else
                buffer_put_number(out, value, 2);
            if (value == last)
                break;
            buffer_puts(out, "..");
        }
        values &= ~(BIT(last + 1) - 1);
        if (values != 0)
            buffer_putc(out, ',');
    }
}

typedef struct Dates {
    int year; /* 0 for any */
    uint64_t months, days, weekdays;
} Dates;

static const Dates any_date = {.months = ALL_MONTHS, .days = ALL_DAYS, .weekdays = ALL_WEEKDAYS};

static void put_line(Buffer *out, Dates dates, uint64_t hours, uint64_t minutes, unsigned second, const char *zone) {
    static const char *const weekdays[] = {"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"};

    buffer_puts(out, "OnCalendar=");
    if (dates.weekdays != ALL_WEEKDAYS) {
        put_values(out, dates.weekdays >> 1 | (dates.weekdays & 1) << 6, ALL_WEEKDAYS, weekdays);
        buffer_putc(out, ' ');
    }
    if (dates.year != 0)
        buffer_put_number(out, (uint64_t)dates.year, 4);
    else
        buffer_putc(out, '*');
    buffer_putc(out, '-');
    put_values(out, dates.months, ALL_MONTHS, NULL);
    buffer_putc(out, '-');
    put_values(out, dates.days, ALL_DAYS, NULL);
    buffer_putc(out, ' ');
    put_values(out, hours, ALL_HOURS, NULL);
    buffer_putc(out, ':');
    put_values(out, minutes, ALL_MINUTES, NULL);
    buffer_putc(out, ':');
    buffer_put_number(out, second, 2);
    if (zone) {
        buffer_putc(out, ' ');
        buffer_puts(out, zone);
    }
    buffer_putc(out, '\n');
}

/* One line for each group of hours that have the same minutes. Returns their number; `out` may be NULL. */
static unsigned put_times(Buffer *out, Dates dates, const uint64_t minutes[24], const char *zone) {
    uint64_t done = 0;
    unsigned n = 0;

    for (unsigned hour = 0; hour < 24; hour++) {
        uint64_t hours = 0;

        if (minutes[hour] == 0 || (done & BIT(hour)))
            continue;
        for (unsigned other = hour; other < 24; other++)
            if (minutes[other] == minutes[hour])
                hours |= BIT(other);
        if (out)
            put_line(out, dates, hours, minutes[hour], 0, zone);
        done |= hours;
        n++;
    }
    return n;
}

static void put_calendar(Buffer *out, const Calendar *calendar, const char *zone) {
    Dates by_day = {.months = calendar->months, .days = calendar->days, .weekdays = calendar->weekdays};
    Dates by_weekday = by_day;

    if (!calendar->either_day) {
        put_times(out, by_day, calendar->minutes, zone);
        return;
    }

    /* systemd wants both to match, so each gets lines of its own. */
    Calendar days_alone = *calendar;
    days_alone.weekdays = 0;
    by_day.weekdays = ALL_WEEKDAYS;
    by_weekday.days = ALL_DAYS;
    if (calendar->weekdays != ALL_WEEKDAYS && !calendar_is_empty(&days_alone))
        put_times(out, by_day, calendar->minutes, zone);
    if (calendar->weekdays == ALL_WEEKDAYS || (calendar->weekdays != 0 && calendar->days != ALL_DAYS))
        put_times(out, by_weekday, calendar->minutes, zone);
}

/* Lists the starts in (after, until], one line for those that share an hour and a second. */
static void put_starts(Buffer *out, const Job *job, time_t after, time_t until) {
    time_t start;

    for (int r = job_next(job, after, &start); r >= 0 && start <= until;) {
        time_t hour = floor_div(start, SEC_PER_HOUR), second = floor_mod(start, SEC_PER_MINUTE);
        Date date = date_from_days(floor_div(start, SEC_PER_DAY));
        uint64_t minutes = 0;

        do {
            minutes |= BIT(floor_mod(start, SEC_PER_HOUR) / SEC_PER_MINUTE);
            r = job_next(job, start, &start);
        } while (r >= 0 && start <= until && floor_div(start, SEC_PER_HOUR) == hour &&
                 floor_mod(start, SEC_PER_MINUTE) == second);

        put_line(out, (Dates){date.year, BIT(date.month), BIT(date.day), ALL_WEEKDAYS}, BIT(floor_mod(hour, 24)),
                 minutes, (unsigned)second, "UTC");
    }
}

/* The span that dated lines cover. It moves a month at a time, so that the units do not change in between. */
static void dated_span(time_t now, time_t *ret_from, time_t *ret_until) {
    Date today = date_from_days(floor_div(now, SEC_PER_DAY));

    *ret_from = (days_from_date(today.year, today.month, 1) - 1) * SEC_PER_DAY;
    *ret_until = days_from_date(today.year, today.month + DATED_MONTHS, 1) * SEC_PER_DAY;
}

/* Whether the calendar holds a wall-clock time in [first, end). Most hold none in those hours, which is quick to see.
 */
static bool holds_time(const Calendar *calendar, time_t first, time_t end) {
    for (time_t hour = floor_div(first, SEC_PER_HOUR); hour * SEC_PER_HOUR < end; hour++)
        if (calendar->minutes[floor_mod(hour, 24)] != 0)
            return calendar_next(calendar, first - 1) < end;
    return false;
}

/* systemd finds one pass of a repeated time, and which one depends on what it last looked up. */
static void put_repeated(Buffer *out, const Job *job, const Transition *change) {
    time_t length = change->before - change->after;

    if (holds_time(&job->schedule.calendar, change->at + change->after, change->at + change->before))
        put_starts(out, job, change->at - length - 1, change->at + length - 1);
}

/* systemd drops a skipped time. In Dublin, a search that walks into the gap also drops the rest of that day. It
 * searches anew from each firing, so the day's first start from the change on mends both. */
static void put_skipped(Buffer *out, const Job *job, const Transition *change) {
    time_t gap_end = change->at + change->after, start;

    if (holds_time(&job->schedule.calendar, change->at + change->before - SEC_PER_HOUR, gap_end) &&
        job_next(job, change->at - 1, &start) >= 0 && job_day(job, start) == floor_div(gap_end, SEC_PER_DAY))
        put_starts(out, job, start - 1, start);
}

static void put_changes(Buffer *out, const Job *job, time_t from, time_t until) {
    for (Transition change; zone_next_transition(job->zone, from, until, &change); from = change.at)
        (change.before > change.after ? put_repeated : put_skipped)(out, job, &change);
}

static uint64_t minutes_in_utc(uint64_t minutes, int offset) {
    unsigned shift = (unsigned)floor_mod(offset / SEC_PER_MINUTE, 60);

    return (minutes >> shift | minutes << (60 - shift)) & ALL_MINUTES;
}

static unsigned longest_gap(uint64_t minutes) {
    unsigned last = 63 - (unsigned)__builtin_clzll(minutes), longest = 0;

    for (; minutes != 0; minutes &= minutes - 1) {
        unsigned minute = (unsigned)__builtin_ctzll(minutes);

        longest = MAX(longest, (minute + 59 - last) % 60 + 1);
        last = minute;
    }
    return longest;
}

static void put_span(Buffer *out, const char *key, time_t seconds) {
    buffer_puts(out, key);
    buffer_puts(out, format_duration(seconds * USEC_PER_SEC).text);
    buffer_putc(out, '\n');
}

/* Possible if the job has the same minutes in UTC under each of the zone's offsets. */
static bool plan_held(const Job *job, time_t from, time_t until, Buffer *out) {
    const Calendar *calendar = &job->schedule.calendar;

    if (job->schedule.class != SCHEDULE_INTERVAL || !calendar_is_hourly(calendar))
        return false;

    uint64_t minutes = minutes_in_utc(calendar->minutes[0], zone_offset(job->zone, from));
    for (Transition change; zone_next_transition(job->zone, from, until, &change); from = change.at)
        if (minutes_in_utc(calendar->minutes[0], change.after) != minutes)
            return false;

    put_span(out, "OnUnitActiveSec=", longest_gap(minutes) * SEC_PER_MINUTE);
    put_line(out, any_date, ALL_HOURS, minutes, 0, "UTC");
    return true;
}

/* The lines for a period that repeats each minute or each day. `out` may be NULL. */
static bool put_pattern(Buffer *out, time_t period) {
    uint64_t minutes[24] = {}, seconds = 0;

    if (period < SEC_PER_MINUTE && SEC_PER_MINUTE % period == 0) {
        for (time_t second = 0; second < SEC_PER_MINUTE; second += period)
            seconds |= BIT(second);
        if (out) {
            buffer_puts(out, "OnCalendar=*-*-* *:*:");
            put_values(out, seconds, /* all= */ 0, NULL);
            buffer_puts(out, " UTC\n");
        }
        return true;
    }

    if (period % SEC_PER_MINUTE != 0 || SEC_PER_DAY % period != 0)
        return false;
    for (time_t t = 0; t < SEC_PER_DAY; t += period)
        minutes[t / SEC_PER_HOUR] |= BIT(t / SEC_PER_MINUTE % 60);
    return put_times(NULL, any_date, minutes, "UTC") <= PATTERN_LINES_MAX && put_times(out, any_date, minutes, "UTC");
}

time_t plan_renewal(const Job *job, time_t now) {
    time_t batch = job->schedule.period * DATED_BATCH;

    if (job->schedule.class != SCHEDULE_EVERY || put_pattern(NULL, job->schedule.period))
        return 0;
    return (floor_div(now, batch) + 1) * batch;
}

static PlanForm plan_every(const Job *job, time_t now, Buffer *out) {
    /* systemd's calendar ends with 2199. */
    time_t batch = job->schedule.period * DATED_BATCH, last = days_from_date(2199, 12, 31) * SEC_PER_DAY;

    put_span(out, "OnUnitActiveSec=", job->schedule.period);
    if (put_pattern(out, job->schedule.period))
        return PLAN_HELD;

    time_t renewal = plan_renewal(job, now);
    put_starts(out, job, renewal - batch, MIN(renewal + batch, last));
    return PLAN_DATED;
}

/* Each day from the due one to the end of the month after, in case a run is held back. */
static void plan_daily(const Job *job, time_t now, const char *zone, Buffer *out) {
    const Schedule *schedule = &job->schedule;
    Date due = date_from_days(schedule->due_day), after = date_from_days(days_from_date(due.year, due.month + 1, 1));

    if (schedule->due_day <= job_day(job, now)) {
        put_times(out, any_date, schedule->calendar.minutes, zone);
        return;
    }
    put_times(out, (Dates){due.year, BIT(due.month), ALL_DAYS & ~(BIT(due.day) - 1), ALL_WEEKDAYS},
              schedule->calendar.minutes, zone);
    put_times(out, (Dates){after.year, BIT(after.month), ALL_DAYS, ALL_WEEKDAYS}, schedule->calendar.minutes, zone);
}

PlanForm plan_timer(const Job *job, const Zone *host_zone, time_t now, Buffer *out) {
    /* A zone's name makes PID 1 fork for each calculation. */
    const char *zone = job->zone == host_zone ? NULL : zone_name(job->zone);
    time_t from, until;

    dated_span(now, &from, &until);

    switch (job->schedule.class) {
    case SCHEDULE_BOOT:
        return PLAN_NONE;
    case SCHEDULE_EVERY:
        return plan_every(job, now, out);
    case SCHEDULE_AFTER_RUN:
        put_span(out, "OnActiveSec=", job->schedule.period);
        put_span(out, "OnUnitInactiveSec=", job->schedule.period);
        return PLAN_INACTIVE;
    case SCHEDULE_PERIODIC: {
        Job daily = *job;

        daily.schedule.class = SCHEDULE_FIXED;
        plan_daily(job, now, zone, out);
        put_changes(out, &daily, from, until);
        return PLAN_DAILY;
    }
    default:
        if (plan_held(job, from, until, out))
            return PLAN_HELD;
        put_calendar(out, &job->schedule.calendar, zone);
        put_changes(out, job, from, until);
        return PLAN_LOCAL;
    }
}
