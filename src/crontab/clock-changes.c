/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <stdio.h>

#include "base/alloc.h"
#include "crontab/clock-changes.h"

#define HORIZON (SEC_PER_DAY * 366 * 2)

Changes changes_ahead(const Zone *zone, time_t now) {
    Changes changes = {};

    for (time_t t = now; changes.n < ELEMENTSOF(changes.items) &&
                         zone_next_transition(zone, t, now + HORIZON, &changes.items[changes.n]);)
        t = changes.items[changes.n++].at;
    return changes;
}

Touched change_touches(const Transition *change, const Calendar *calendar) {
    time_t first = change->at + MIN(change->before, change->after),
           end = change->at + MAX(change->before, change->after);
    Touched touched = {};

    /* Hour by hour, since the next time of a rare schedule can be years of searching away. */
    for (time_t hour = floor_div(first, SEC_PER_HOUR); hour * SEC_PER_HOUR < end; hour++) {
        uint64_t minutes = calendar->minutes[floor_mod(hour, 24)];

        if (minutes == 0 || !calendar_matches_date(calendar, date_from_days(floor_div(hour, 24))))
            continue;
        for (; minutes != 0; minutes &= minutes - 1) {
            time_t wall = hour * SEC_PER_HOUR + __builtin_ctzll(minutes) * SEC_PER_MINUTE;

            if (wall < first || wall >= end)
                continue;
            if (touched.n++ == 0)
                touched.first = wall;
            touched.last = wall;
        }
    }
    return touched;
}

TimeText wall_time_text(time_t wall) {
    int minute = (int)(floor_mod(wall, SEC_PER_DAY) / SEC_PER_MINUTE);
    TimeText out;

    (void)snprintf(out.text, sizeof out.text, "%02i:%02i", minute / 60, minute % 60);
    return out;
}

TimeText wall_date_text(time_t wall) {
    Date date = date_from_days(floor_div(wall, SEC_PER_DAY));
    TimeText out;

    (void)snprintf(out.text, sizeof out.text, "%04i-%02i-%02i", date.year, date.month, date.day);
    return out;
}

char *change_in_words(const Transition *change) {
    return xasprintf("on %s the clocks go %s from %s to %s", wall_date_text(change->at + change->before).text,
                     change_skips(change) ? "forward" : "back", wall_time_text(change->at + change->before).text,
                     wall_time_text(change->at + change->after).text);
}

char *change_effect_in_words(const Transition *change, const Job *job) {
    const Schedule *schedule = &job->schedule;
    Calendar calendar = schedule->calendar;

    if (schedule->class == SCHEDULE_PERIODIC) {
        calendar.days = ALL_DAYS;
        calendar.months = ALL_MONTHS;
        calendar.weekdays = ALL_WEEKDAYS;
    } else if (!schedule_has_calendar(schedule))
        return xstrdup("the job does not go by the wall clock");

    Touched touched = change_touches(change, &calendar);
    if (touched.n == 0)
        return xstrdup("no start is affected");

    bool one = touched.n == 1;
    _cleanup_free_ char *times = one ? xstrdup(wall_time_text(touched.first).text)
                                     : xasprintf("%u times from %s to %s", touched.n,
                                                 wall_time_text(touched.first).text, wall_time_text(touched.last).text);
    if (!change_skips(change))
        return xasprintf("%s %s twice, and the job starts %s", times, one ? "comes" : "come",
                         schedule->class == SCHEDULE_WINDOW || schedule->class == SCHEDULE_INTERVAL
                             ? "in both passes"
                             : "in the first pass only");
    if (schedule->class == SCHEDULE_INTERVAL)
        return xasprintf("%s %s skipped, and the job carries on with no start made up", times, one ? "is" : "are");
    return xasprintf("%s %s skipped, so the job starts once at %s", times, one ? "is" : "are",
                     wall_time_text(change->at + change->after).text);
}
