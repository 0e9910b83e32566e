/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <string.h>

#include "schedule/schedule.h"

/* No change of offset reaches further than this. */
#define TRANSITION_REACH (2 * SEC_PER_DAY)

const char *schedule_class_to_string(ScheduleClass class) {
    static const char *const names[] = {
        [SCHEDULE_FIXED] = "fixed", [SCHEDULE_WINDOW] = "window",       [SCHEDULE_INTERVAL] = "interval",
        [SCHEDULE_EVERY] = "every", [SCHEDULE_AFTER_RUN] = "after-run", [SCHEDULE_PERIODIC] = "periodic",
        [SCHEDULE_BOOT] = "boot",
    };
    return names[class];
}

/* Walks from one stretch of constant offset to the next. */
static time_t next_calendar_start(const Calendar *calendar, ScheduleClass class, const Zone *zone, time_t after) {
    int offset = zone_offset(zone, after);

    for (time_t first = after + 1;;) {
        time_t wall = calendar_next(calendar, first + offset - 1), start = wall - offset;
        Transition change;

        if (zone_next_transition(zone, MAX(first - 1, after), MIN(start, first + TRANSITION_REACH), &change)) {
            if (class != SCHEDULE_INTERVAL && wall < change.at + change.after)
                return change.at; /* the clock jumps over `wall` */
            first = after = change.at;
            offset = change.after;
        } else if (start - first > TRANSITION_REACH) {
            /* Changes in the empty stretch do not matter, and rare schedules have years of them. */
            first = after = MAX(start - TRANSITION_REACH, first + TRANSITION_REACH / 2);
            offset = zone_offset(zone, first);
        } else if (class == SCHEDULE_FIXED && zone_in_second_pass(zone, start))
            first = start + 1;
        else
            return start;
    }
}

static int64_t add_period(const Schedule *schedule, int64_t day) {
    if (schedule->period_months == 0)
        return day + schedule->period_days;

    Date date = date_from_days(day);
    int month = date.month + schedule->period_months;
    return MIN(days_from_date(date.year, month, date.day), days_from_date(date.year, month + 1, 0));
}

static time_t next_periodic_start(const Schedule *schedule, const Zone *zone, time_t after) {
    time_t time_of_day = calendar_next(&schedule->calendar, -1);

    for (int64_t day = schedule->due_day ?: floor_div(zone_wall(zone, after), SEC_PER_DAY);;
         day = add_period(schedule, day)) {
        time_t wall = day * SEC_PER_DAY + time_of_day;

        if (wall + TRANSITION_REACH > after && zone_instant(zone, wall) > after)
            return zone_instant(zone, wall);
    }
}

int schedule_next(const Schedule *schedule, const Zone *zone, time_t after, time_t *ret) {
    switch (schedule->class) {
    case SCHEDULE_FIXED:
    case SCHEDULE_WINDOW:
    case SCHEDULE_INTERVAL:
        *ret = next_calendar_start(&schedule->calendar, schedule->class, zone, after);
        return 0;
    case SCHEDULE_EVERY:
        *ret = (floor_div(after, schedule->period) + 1) * schedule->period;
        return 0;
    case SCHEDULE_AFTER_RUN:
        *ret = after + schedule->period;
        return 0;
    case SCHEDULE_PERIODIC:
        *ret = next_periodic_start(schedule, zone, after);
        return 0;
    case SCHEDULE_BOOT:
        break;
    }
    return -ENOENT;
}

int schedule_previous(const Schedule *schedule, const Zone *zone, time_t t, time_t *ret) {
    time_t reach = SEC_PER_MINUTE, found = 0, next = 0;

    if (!schedule_has_slots(schedule))
        return -ENOENT;

    /* Asking schedule_next() keeps the rules on clock changes in one place. Reach back until a start turns up... */
    while (schedule_next(schedule, zone, t - reach, &found) >= 0 && found > t)
        reach *= 4;

    /* ...then halve the stretch in which a later one could be. None is in (limit, t]. */
    for (time_t limit = t; schedule_next(schedule, zone, found, &next) >= 0 && next <= limit;) {
        time_t middle = next + (limit - next) / 2;

        found = next;
        if (schedule_next(schedule, zone, middle, &next) >= 0 && next <= limit)
            found = next;
        else
            limit = middle;
    }
    *ret = found;
    return 0;
}

void schedule_set_last_day(Schedule *schedule, int64_t last_day, int64_t today) {
    /* A run in the future means that the clock was wrong. */
    schedule->due_day = last_day > today ? today : MAX(add_period(schedule, last_day), today);
}

void schedule_add_random_delay(Schedule *schedule, unsigned max_minutes, uint64_t seed) {
    if (!schedule_has_calendar(schedule) || max_minutes == 0)
        return;

    unsigned minutes = (unsigned)(seed % (MIN(max_minutes, calendar_room_to_shift(&schedule->calendar)) + 1));
    calendar_shift(&schedule->calendar, minutes);
    schedule->delay = minutes * SEC_PER_MINUTE;
}

bool schedule_equal(const Schedule *a, const Schedule *b) {
    const Calendar *x = &a->calendar, *y = &b->calendar;

    return a->class == b->class && a->period == b->period && a->delay == b->delay && a->period_days == b->period_days &&
           a->period_months == b->period_months && memcmp(x->minutes, y->minutes, sizeof x->minutes) == 0 &&
           x->days == y->days && x->months == y->months && x->weekdays == y->weekdays &&
           memcmp(&x->relative, &y->relative, sizeof x->relative) == 0 && x->either_day == y->either_day;
}
