/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"

_Static_assert(sizeof(time_t) == 8, "schedules reach past 2038");

static const struct {
    time_t seconds;
    const char *symbol;
    const char *spellings;
} units[] = {
    {7 * SEC_PER_DAY, NULL, "w week weeks"}, {SEC_PER_DAY, "d", "d day days"},
    {SEC_PER_HOUR, "h", "h hr hour hours"},  {SEC_PER_MINUTE, "min", "m min mins minute minutes"},
    {1, "s", "s sec secs second seconds"},
};

static usec_t read_clock(clockid_t clock) {
    struct timespec now;

    (void)clock_gettime(clock, &now);
    return now.tv_sec * USEC_PER_SEC + now.tv_nsec / 1000;
}

usec_t monotonic_now(void) {
    return read_clock(CLOCK_MONOTONIC);
}

usec_t monotonic_after(usec_t span) {
    return span == NEVER ? NEVER : monotonic_now() + span;
}

Moment moment_now(void) {
    return (Moment){.realtime = read_clock(CLOCK_REALTIME), .monotonic = monotonic_now()};
}

time_t time_now(void) {
    return read_clock(CLOCK_REALTIME) / USEC_PER_SEC;
}

void sleep_usec(usec_t duration) {
    struct timespec left = {.tv_sec = duration / USEC_PER_SEC, .tv_nsec = duration % USEC_PER_SEC * 1000};

    if (duration > 0)
        (void)TEMP_FAILURE_RETRY(nanosleep(&left, &left));
}

/* gmtime_r() and timegm() take a lock and consult the zone state on each call, and the search for a start makes
 * thousands. Counting years from March puts the leap day last, which leaves plain arithmetic. */
#define DAYS_BEFORE_1970 719468

static int64_t days_before_march_year(int64_t year) {
    return year * 365 + floor_div(year, 4) - floor_div(year, 100) + floor_div(year, 400);
}

static int64_t days_before_march_month(int64_t month) {
    return (153 * month + 2) / 5;
}

int64_t days_from_date(int year, int month, int day) {
    int64_t months = (int64_t)year * 12 + month - 3;

    return days_before_march_year(floor_div(months, 12)) + days_before_march_month(floor_mod(months, 12)) + day - 1 -
           DAYS_BEFORE_1970;
}

Date date_from_days(int64_t days) {
    int64_t total = days + DAYS_BEFORE_1970, year = floor_div(total * 400, 146097) + 1;

    while (days_before_march_year(year) > total)
        year--;

    int64_t in_year = total - days_before_march_year(year), month = (5 * in_year + 2) / 153;
    return (Date){
        .year = (int)(year + (month >= 10)),
        .month = (int)((month + 2) % 12 + 1),
        .day = (int)(in_year - days_before_march_month(month) + 1),
        .weekday = (int)floor_mod(days + 4, 7),
    };
}

TimeText format_utc(time_t t) {
    Date date = date_from_days(floor_div(t, SEC_PER_DAY));
    int second = (int)floor_mod(t, SEC_PER_DAY);
    const int pairs[] = {date.month, date.day, second / 3600, second / 60 % 60, second % 60};
    TimeText out;

    /* Reports write thousands of these, and printf() takes 400 instructions for each number. */
    char *p = out.text + sprintf(out.text, "%04i", date.year);
    for (size_t i = 0; i < ELEMENTSOF(pairs); i++) {
        *p++ = "--T::"[i];
        *p++ = (char)('0' + pairs[i] / 10);
        *p++ = (char)('0' + pairs[i] % 10);
    }
    (void)stpcpy(p, "Z");
    return out;
}

int parse_utc(const char *s, time_t *ret) {
    struct tm tm = {};

    if (!strptime(s, "%Y-%m-%dT%H:%M:%SZ", &tm))
        return -EINVAL;

    time_t t = days_from_date(tm.tm_year + 1900, tm.tm_mon + 1, tm.tm_mday) * SEC_PER_DAY + tm.tm_hour * SEC_PER_HOUR +
               tm.tm_min * SEC_PER_MINUTE + tm.tm_sec;
    if (!streq(format_utc(t).text, s))
        return -EINVAL;
    *ret = t;
    return 0;
}

TimeText format_duration(usec_t duration) {
    TimeText out = {};
    size_t used = 0;

    if (duration < 0) {
        out.text[used++] = '-';
        duration = -duration;
    }

    int64_t tenths = duration / (USEC_PER_SEC / 10);
    if (duration < USEC_PER_SEC) {
        (void)sprintf(out.text + used, "%ims", (int)(duration / USEC_PER_MSEC));
        return out;
    }
    if (tenths < 100 && tenths % 10 != 0) {
        (void)sprintf(out.text + used, "%i.%is", (int)(tenths / 10), (int)(tenths % 10));
        return out;
    }

    time_t left = duration / USEC_PER_SEC;
    FOREACH_ARRAY(unit, units, ELEMENTSOF(units))
        if (unit->symbol && left >= unit->seconds) {
            time_t count = left / unit->seconds;

            left %= unit->seconds;
            used += (size_t)sprintf(out.text + used, "%" PRIi64 "%s%s", (int64_t)count, unit->symbol, left ? " " : "");
        }
    return out;
}

static time_t unit_seconds(const char *s, size_t n) {
    char word[16] = "";

    if (n < sizeof word)
        memcpy(word, s, n);
    FOREACH_ARRAY(unit, units, ELEMENTSOF(units))
        if (word_in(word, unit->spellings))
            return unit->seconds;
    return 0;
}

int parse_duration(const char *s, time_t *ret) {
    bool bare_number = in_charset(s, DIGITS);
    time_t total = 0;

    do {
        char *end;

        if (strspn(s, DIGITS) == 0)
            return -EINVAL;
        unsigned long long count = strtoull(s, &end, 10);

        s = skip_blanks(end);
        size_t n = strspn(s, LOWERCASE);
        time_t seconds = bare_number ? 1 : unit_seconds(s, n);
        if (seconds == 0)
            return -EINVAL;
        if (count > (uint64_t)((DURATION_MAX - total) / seconds))
            return -ERANGE;

        total += (time_t)count * seconds;
        s = skip_blanks(s + n);
    } while (*s);

    *ret = total;
    return 0;
}
