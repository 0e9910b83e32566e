/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>

#include "base/alloc.h"
#include "base/text.h"
#include "cli/input.h"

static int parse_relative(const char *text, time_t now, time_t *ret) {
    const char *ago = endswith(text, " ago");
    _cleanup_free_ char *span = ago ? xstrndup(text, (size_t)(ago - text)) : xstrdup(text + (*text != '\0'));
    time_t seconds;

    if ((!ago && *text != '+' && *text != '-') || parse_duration(span, &seconds) < 0)
        return -EINVAL;
    *ret = *text == '+' ? now + seconds : now - seconds;
    return 0;
}

/* Returns what follows the date, or NULL. A time of day on its own is today's. */
static const char *parse_day(const char *text, int64_t today, int64_t *ret) {
    struct tm date = {};

    if (strspn(text, DIGITS) > 0 && text[strspn(text, DIGITS)] == ':') {
        *ret = today;
        return text;
    }

    /* Our own output starts with the day of the week. */
    const char *rest = strptime(text, "%Y-%m-%d", &date) ?: strptime(text, "%a %Y-%m-%d", &date);
    *ret = days_from_date(date.tm_year + 1900, date.tm_mon + 1, date.tm_mday);
    /* strptime() takes 27-03-14 for a day in the year 27. */
    return *ret >= 0 && date_from_days(*ret).day == date.tm_mday ? rest : NULL;
}

static int parse_absolute(const char *text, const Zone *zone, int64_t today, time_t *ret) {
    static const char *const layouts[] = {"T%H:%M:%S", " %H:%M:%S", "T%H:%M", " %H:%M", ""};
    int64_t day;

    const char *after_date = parse_day(text, today, &day);
    if (!after_date)
        return -EINVAL;

    FOREACH_ARRAY(layout, layouts, ELEMENTSOF(layouts)) {
        struct tm time = {};
        const char *rest = strptime(after_date, *layout, &time);

        if (!rest)
            continue;
        if (*rest == '.')
            rest += 1 + strspn(rest + 1, DIGITS);
        rest = skip_blanks(rest);

        time_t wall = day * SEC_PER_DAY + time.tm_hour * SEC_PER_HOUR + time.tm_min * SEC_PER_MINUTE + time.tm_sec;
        if (streq(rest, "UTC") || streq_ptr(strptime(rest, "%z", &time), "")) {
            *ret = wall - time.tm_gmtoff;
            return 0;
        }

        /* An abbreviation picks the pass of a repeated hour. */
        time_t passes[] = {zone_instant(zone, wall), wall - zone_offset(zone, zone_instant(zone, wall) + SEC_PER_DAY)};
        FOREACH_ARRAY(pass, passes, ELEMENTSOF(passes))
            if (!*rest || streq(strrchr(zone_format(zone, *pass).text, ' ') + 1, rest)) {
                *ret = *pass;
                return 0;
            }
    }
    return -EINVAL;
}

int input_time(const char *flag, const char *text, const Zone *zone, time_t now, time_t *ret) {
    static const char *const days[] = {"yesterday", "today", "tomorrow"};
    int day = name_lookup(days, ELEMENTSOF(days), text);
    int64_t today = floor_div(zone_wall(zone, now), SEC_PER_DAY);
    uint64_t seconds;

    if (streq(text, "now"))
        *ret = now;
    else if (day >= 0)
        *ret = zone_instant(zone, (today + day - 1) * SEC_PER_DAY);
    else if (*text == '@' && parse_unsigned(text + 1, INSTANT_MAX, &seconds) >= 0)
        *ret = (time_t)seconds;
    else if (parse_relative(text, now, ret) < 0 && parse_absolute(text, zone, today, ret) < 0)
        return usage_error(
            "%s takes a time such as 2027-03-14T07:00:00Z, \"2027-03-14 03:00\", yesterday or -2h, not \"%s\".", flag,
            text);
    return EXIT_SUCCESS;
}
