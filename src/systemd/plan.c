/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "systemd/plan.h"
#include "base/digest.h"
#include "base/text.h"
#include "systemd/calendar-lines.h"

#define DATED_MONTHS 26
/* @every with an odd period lists this many starts twice over, and is renewed after the first half. */
#define DATED_BATCH 16
/* Past this many lines, a daily pattern costs more than the list. */
#define PATTERN_LINES_MAX 12

static Dates dates_in_month(Date date, uint64_t days) {
    return (Dates){.year = date.year, .months = BIT(date.month), .days = days, .weekdays = ALL_WEEKDAYS};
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

        calendar_put_line(out, dates_in_month(date, BIT(date.day)), BIT(floor_mod(hour, 24)), minutes, (unsigned)second,
                          "UTC");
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
    calendar_put_line(out, ANY_DATE, ALL_HOURS, minutes, 0, "UTC");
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
            calendar_put_values(out, seconds, /* all= */ 0, NULL);
            buffer_puts(out, " UTC\n");
        }
        return true;
    }

    if (period % SEC_PER_MINUTE != 0 || SEC_PER_DAY % period != 0)
        return false;
    for (time_t t = 0; t < SEC_PER_DAY; t += period)
        minutes[t / SEC_PER_HOUR] |= BIT(t / SEC_PER_MINUTE % 60);
    return calendar_put_times(NULL, ANY_DATE, minutes, "UTC") <= PATTERN_LINES_MAX &&
           calendar_put_times(out, ANY_DATE, minutes, "UTC");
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
        calendar_put_times(out, ANY_DATE, schedule->calendar.minutes, zone);
        return;
    }
    calendar_put_times(out, dates_in_month(due, ALL_DAYS & ~(BIT(due.day) - 1)), schedule->calendar.minutes, zone);
    calendar_put_times(out, dates_in_month(after, ALL_DAYS), schedule->calendar.minutes, zone);
}

uint64_t plan_basis(const Zone *zone, const Zone *host_zone, time_t now) {
    _cleanup_(buffer_done) Buffer offsets = {};
    time_t from, until;

    dated_span(now, &from, &until);
    buffer_printf(&offsets, "%lli %i", (long long)from, zone_offset(zone, from));
    for (Transition change; zone_next_transition(zone, from, until, &change); from = change.at)
        buffer_printf(&offsets, " %lli %i", (long long)change.at, change.after);
    return digest_strings(zone_name(host_zone), offsets.data, NULL);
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
        calendar_put_lines(out, &job->schedule.calendar, zone);
        put_changes(out, job, from, until);
        return PLAN_LOCAL;
    }
}
