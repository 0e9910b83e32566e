/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "systemd/change-lines.h"
#include "base/alloc.h"
#include "systemd/calendar-lines.h"

/* The last that systemd's calendar has. */
#define LAST_YEAR 2199

struct HourOfStarts {
    int64_t hour; /* since 1970 */
    uint64_t minutes, seconds;
    bool skipped, written;
};

void change_lines_done(ChangeLines *lines) {
    free(lines->hours);
}

void change_lines_add(ChangeLines *lines, time_t start, bool skipped) {
    HourOfStarts starts = {.hour = floor_div(start, SEC_PER_HOUR), .skipped = skipped};

    if (lines->n == 0 || lines->hours[lines->n - 1].hour != starts.hour)
        ARRAY_APPEND(lines->hours, lines->n, starts);
    lines->hours[lines->n - 1].minutes |= BIT(floor_mod(start, SEC_PER_HOUR) / SEC_PER_MINUTE);
    lines->hours[lines->n - 1].seconds |= BIT(floor_mod(start, SEC_PER_MINUTE));
}

static Date date_of(const HourOfStarts *starts) {
    return date_from_days(floor_div(starts->hour, 24));
}

static void put_time_of_day(Buffer *out, const HourOfStarts *starts) {
    buffer_printf(out, " %02i:", (int)floor_mod(starts->hour, 24));
    calendar_put_values(out, starts->minutes, ALL_MINUTES, NULL);
    buffer_putc(out, ':');
    calendar_put_values(out, starts->seconds, ALL_MINUTES, NULL);
    buffer_puts(out, " UTC\n");
}

static bool same_time_of_week(const HourOfStarts *a, const HourOfStarts *b) {
    return a->skipped == b->skipped && a->minutes == b->minutes && a->seconds == b->seconds &&
           (a->hour - b->hour) % (24 * 7) == 0;
}

/* "Sun *-03-08..14 07:00:00 UTC", which never runs out, if `first` and those like it come once in each year and fill
 * one week of dates. */
static bool put_yearly(Buffer *out, const ChangeLines *lines, HourOfStarts *first) {
    static const char *const weekdays[] = {"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"};
    size_t n = lines->n - (size_t)(first - lines->hours);
    int64_t earliest = INT64_MAX, latest = INT64_MIN;
    int year = lines->only_ahead ? date_of(first).year : lines->first_year;

    FOREACH_ARRAY(starts, first, n)
        if (same_time_of_week(starts, first)) {
            Date date = date_of(starts);

            if (date.year != year++ || date.month == 2)
                return false;
            earliest = MIN(earliest, days_from_date(1970, date.month, date.day));
            latest = MAX(latest, days_from_date(1970, date.month, date.day));
        }
    if (lines->only_dated || year != lines->first_year + CHANGE_YEARS || latest - earliest != 6)
        return false;

    _cleanup_free_ char *years = lines->only_ahead ? xasprintf("%i..%i", date_of(first).year, LAST_YEAR) : xstrdup("*");
    for (int64_t day = earliest, last; day <= latest; day = last + 1) {
        Date date = date_from_days(day);

        last = MIN(latest, days_from_date(1970, date.month + 1, 0));
        buffer_printf(out, "OnCalendar=%s %s-%02i-%02i", weekdays[date_of(first).weekday], years, date.month, date.day);
        if (last > day)
            buffer_printf(out, "..%02i", date_from_days(last).day);
        put_time_of_day(out, first);
    }
    FOREACH_ARRAY(starts, first, n)
        starts->written |= same_time_of_week(starts, first);
    return true;
}

static bool put_kind(Buffer *out, ChangeLines *lines, bool skipped, time_t now) {
    bool dated = false;

    FOREACH_ARRAY(starts, lines->hours, lines->n) {
        Date date = date_of(starts);

        if (starts->skipped != skipped || starts->written || put_yearly(out, lines, starts) ||
            (starts->hour + 1) * SEC_PER_HOUR < now)
            continue;
        buffer_printf(out, "OnCalendar=%04i-%02i-%02i", date.year, date.month, date.day);
        put_time_of_day(out, starts);
        dated = true;
    }
    return dated;
}

bool change_lines_put(Buffer *out, ChangeLines *schedules, size_t n, time_t now) {
    bool dated = false;

    for (int skipped = 1; skipped >= 0; skipped--) {
        _cleanup_(buffer_done) Buffer text = {};

        FOREACH_ARRAY(lines, schedules, n)
            dated |= put_kind(&text, lines, skipped, now);
        if (text.size > 0)
            buffer_printf(out, "# %s\n%s",
                          skipped ? "When the clocks go forward, the first start from then on:"
                                  : "When the clocks go back, both passes of the time that they repeat:",
                          text.data);
    }
    return dated;
}
