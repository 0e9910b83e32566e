/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "systemd/calendar-lines.h"

/* The furthest that systemd's "~" counts back. */
#define FROM_END_MAX 28

void calendar_put_values(Buffer *out, uint64_t values, uint64_t all, const char *const *names) {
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

static void put_days(Buffer *out, Dates dates) {
    int first = __builtin_ctzll(dates.days), last = 63 - __builtin_clzll(dates.days);

    if (dates.from_end)
        buffer_printf(out, first == last ? "~%02i" : "~%02i..%02i", first, last);
    else {
        buffer_putc(out, '-');
        calendar_put_values(out, dates.days, ALL_DAYS, NULL);
    }
}

void calendar_put_line(Buffer *out, Dates dates, uint64_t hours, uint64_t minutes, unsigned second, const char *zone) {
    static const char *const weekdays[] = {"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"};

    buffer_puts(out, "OnCalendar=");
    if (dates.weekdays != ALL_WEEKDAYS) {
        calendar_put_values(out, dates.weekdays >> 1 | (dates.weekdays & 1) << 6, ALL_WEEKDAYS, weekdays);
        buffer_putc(out, ' ');
    }
    if (dates.year != 0)
        buffer_put_number(out, (uint64_t)dates.year, 4);
    else
        buffer_puts(out, dates.years ?: "*");
    buffer_putc(out, '-');
    calendar_put_values(out, dates.months, ALL_MONTHS, NULL);
    put_days(out, dates);
    buffer_putc(out, ' ');
    calendar_put_values(out, hours, ALL_HOURS, NULL);
    buffer_putc(out, ':');
    calendar_put_values(out, minutes, ALL_MINUTES, NULL);
    buffer_putc(out, ':');
    buffer_put_number(out, second, 2);
    if (zone) {
        buffer_putc(out, ' ');
        buffer_puts(out, zone);
    }
    buffer_putc(out, '\n');
}

unsigned calendar_put_times(Buffer *out, Dates dates, const uint64_t minutes[24], const char *zone) {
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
            calendar_put_line(out, dates, hours, minutes[hour], 0, zone);
        done |= hours;
        n++;
    }
    return n;
}

/* The calendar's days that no line names yet, by the month's length and the weekday. */
typedef struct Cover {
    uint64_t wanted[MONTH_DAYS_MAX + 1][7], left[MONTH_DAYS_MAX + 1][7];
} Cover;

/* One way to name days: in the months with a length from `shortest` to `longest`, counted from one of their ends. */
typedef struct Counting {
    int shortest, longest;
    bool from_end;
    const char *years;
} Counting;

/* The most general first. The last four leave nothing over. */
static const Counting countings[] = {
    {28, 31, .from_end = true},
    {28, 31, .from_end = false},
    {28, 29, .from_end = true},
    {31, 31, .from_end = false},
    {30, 30, .from_end = false},
    {29, 29, .years = "1972..2096/4"},
    {28, 28, .years = "1973..2097/4,1974..2098/4,1975..2099/4"},
};

/* Takes the numbers that, on this weekday, name only wanted days and at least one that was left. */
static uint64_t take_days(Cover *cover, const Counting *counting, int weekday) {
    uint64_t taken = 0;

    /* A weekday that is wanted throughout reads better without "~". */
    if (counting->from_end && cover->wanted[MONTH_DAYS_MAX][weekday] == ALL_DAYS)
        return 0;

    for (int number = 1; number <= (counting->from_end ? FROM_END_MAX : counting->longest); number++) {
        bool wanted = true, left = false;

        for (int length = MAX(counting->shortest, number); length <= counting->longest; length++) {
            uint64_t day = BIT(counting->from_end ? length + 1 - number : number);

            wanted = wanted && (cover->wanted[length][weekday] & day);
            left = left || (cover->left[length][weekday] & day);
        }
        if (!wanted || !left)
            continue;

        taken |= BIT(number);
        for (int length = MAX(counting->shortest, number); length <= counting->longest; length++)
            cover->left[length][weekday] &= ~BIT(counting->from_end ? length + 1 - number : number);
    }
    return taken;
}

/* After "~", systemd lowers its limit with each item of a list, so each stretch gets lines of its own. */
static void put_stretches(Buffer *out, Dates dates, const Calendar *calendar, const char *zone) {
    for (uint64_t left = dates.days; left != 0; left &= ~dates.days) {
        dates.days = dates.from_end ? left & ~(left + (left & -left)) : left;
        calendar_put_times(out, dates, calendar->minutes, zone);
    }
}

static void put_counting(Buffer *out, Cover *cover, const Counting *counting, const Calendar *calendar,
                         const char *zone) {
    Dates dates = {.years = counting->years, .from_end = counting->from_end};
    uint64_t days[7], done = 0;

    for (int length = counting->shortest; length <= counting->longest; length++)
        dates.months |= calendar->months & months_of_length(length);
    for (int weekday = 0; weekday < 7; weekday++)
        days[weekday] = take_days(cover, counting, weekday);

    for (int i = 1; i <= 7; i++, done |= dates.weekdays) {
        dates.days = done & BIT(i % 7) ? 0 : days[i % 7];
        dates.weekdays = 0;
        for (int weekday = 0; weekday < 7; weekday++)
            if (days[weekday] == dates.days)
                dates.weekdays |= BIT(weekday);
        put_stretches(out, dates, calendar, zone);
    }
}

/* Whether a day is wanted follows from its number, its weekday and the month's length, and a line can fix all three. */
static void put_relative_days(Buffer *out, const Calendar *calendar, const char *zone) {
    Cover cover = {};

    for (int length = MONTH_DAYS_MIN; length <= MONTH_DAYS_MAX; length++)
        for (int weekday = 0; weekday < 7; weekday++) {
            for (int day = 1; day <= length; day++)
                if (calendar_matches_day(calendar, day, weekday, length))
                    cover.wanted[length][weekday] |= BIT(day);
            if (calendar->months & months_of_length(length))
                cover.left[length][weekday] = cover.wanted[length][weekday];
        }
    FOREACH_ARRAY(counting, countings, ELEMENTSOF(countings))
        put_counting(out, &cover, counting, calendar, zone);
}

void calendar_put_lines(Buffer *out, const Calendar *calendar, const char *zone) {
    Dates by_day = {.months = calendar->months, .days = calendar->days, .weekdays = calendar->weekdays};
    Dates by_weekday = by_day;

    if (relative_days_any(&calendar->relative)) {
        put_relative_days(out, calendar, zone);
        return;
    }
    if (!calendar->either_day) {
        calendar_put_times(out, by_day, calendar->minutes, zone);
        return;
    }

    /* systemd wants both to match, so each gets lines of its own. */
    Calendar days_alone = *calendar;
    days_alone.weekdays = 0;
    by_day.weekdays = ALL_WEEKDAYS;
    by_weekday.days = ALL_DAYS;
    if (calendar->weekdays != ALL_WEEKDAYS && !calendar_is_empty(&days_alone))
        calendar_put_times(out, by_day, calendar->minutes, zone);
    if (calendar->weekdays == ALL_WEEKDAYS || (calendar->weekdays != 0 && calendar->days != ALL_DAYS))
        calendar_put_times(out, by_weekday, calendar->minutes, zone);
}
