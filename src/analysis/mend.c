/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/mend.h"
#include "base/alloc.h"
#include "crontab/clock-changes.h"
#include "systemd/change-lines.h"

static bool loses_rest_of_day(const Forecast *forecast, const Zone *zone) {
    FOREACH_ARRAY(fault, forecast->faults, forecast->n)
        if (fault->kind == FAULT_LOST && fault->zone == zone && change_skips(&fault->change) &&
            instants_after(&fault->starts, fault->change.at) < INSTANT_MAX)
            return true;
    return false;
}

/* The start for a skipped time. Where systemd drops the rest of the day, its first start sets the timer going again. */
static Instants starts_for_gap(TimerLine *line, const Transition *change, bool drops_day) {
    time_t lead = drops_day ? SEC_PER_HOUR : 0, gap_end = change->at + change->after;
    _cleanup_(instants_done) Instants walls = timer_line_walls(line, change->at + change->before - lead, gap_end);

    if (walls.n == 0 || (line->class == SCHEDULE_INTERVAL && !drops_day))
        return (Instants){};

    Instants due = timer_line_due(line, change->at - 1, change->at + SEC_PER_DAY - floor_mod(gap_end, SEC_PER_DAY) - 1);
    due.n = MIN(due.n, 1);
    return due;
}

/* Once a timer has elapsed in the second pass, all its lines find their times there, also those that are due once. */
static bool would_double(const TimerLines *lines, const Transition *change) {
    time_t repeated = change->before - change->after;
    _cleanup_(instants_done) Instants due = timer_lines_due(lines, change->at - 1, change->at + repeated - 1);

    FOREACH_ARRAY(line, lines->items, lines->n_authored) {
        _cleanup_(instants_done) Instants first_pass = timer_line_due(*line, change->at - repeated - 1, change->at - 1);

        FOREACH_ARRAY(t, first_pass.items, first_pass.n)
            if (zone_in_second_pass((*line)->zone, *t + repeated) && !instants_have(&due, *t + repeated))
                return true;
    }
    return false;
}

/* Both passes, since systemd may find either. */
static Instants starts_for_repeat(const TimerLines *lines, TimerLine *line, const Transition *change) {
    time_t repeated = change->before - change->after;

    if (line->class == SCHEDULE_FIXED || would_double(lines, change))
        return (Instants){};
    return timer_line_due(line, change->at - repeated - 1, change->at + repeated - 1);
}

Mend mend_timer(const TimerLines *lines, const Forecast *forecast, time_t now) {
    _cleanup_free_ ChangeLines *schedules = xcalloc(lines->n_authored, sizeof(ChangeLines));
    int year = date_from_days(floor_div(now, SEC_PER_DAY)).year;
    time_t end = days_from_date(year + CHANGE_YEARS, 1, 1) * SEC_PER_DAY - 1;
    time_t next_minute = (floor_div(now, SEC_PER_MINUTE) + 1) * SEC_PER_MINUTE, first = INSTANT_MAX;
    Buffer text = {};

    for (size_t i = 0; i < lines->n_authored; i++) {
        TimerLine *line = lines->items[i];

        schedules[i] = (ChangeLines){year, .only_ahead = true, .only_dated = !timer_line_holds_every_year(line)};
        for (Transition change = {.at = now - SEC_PER_DAY};
             zone_next_transition(line->zone, change.at, end, &change);) {
            _cleanup_(instants_done) Instants starts =
                change_skips(&change) ? starts_for_gap(line, &change, loses_rest_of_day(forecast, line->zone))
                                      : starts_for_repeat(lines, line, &change);

            for (time_t t = next_minute - 1; (t = instants_after(&starts, t)) < INSTANT_MAX; first = MIN(first, t))
                change_lines_add(&schedules[i], t, change_skips(&change));
        }
    }

    (void)change_lines_put(&text, schedules, lines->n_authored, now);
    FOREACH_ARRAY(schedule, schedules, lines->n_authored)
        change_lines_done(schedule);
    return (Mend){text.data, first};
}
