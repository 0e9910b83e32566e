/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>

#include "analysis/timer-line.h"
#include "base/alloc.h"
#include "base/text.h"

#define DATES_PER_QUESTION 64
#define HALF_YEAR (182 * SEC_PER_DAY)

void timer_line_done(TimerLine *line) {
    free(line->dates);
    free(line->zoneless);
    instants_done(&line->times);
    instants_done(&line->known);
}

/* systemd reads the host's own abbreviations, such as CET in Berlin, as "never in summer time" and not as a zone. */
static int find_zone(const char *name, const Zone *host_zone, time_t now, const Zone **ret) {
    if (!name || streq(name, "UTC")) {
        *ret = name ? zone_utc() : host_zone;
        return 0;
    }
    for (time_t t = now; t <= now + HALF_YEAR; t += HALF_YEAR)
        if (streq(strrchr(zone_format(host_zone, t).text, ' ') + 1, name))
            return -EOPNOTSUPP;
    return zone_get(name, ret) < 0 ? -EOPNOTSUPP : 0;
}

static int read_times(TimerLine *line, const char *time) {
    _cleanup_free_ char *daily = text_join("*-*-* ", time, NULL);
    _cleanup_(instants_done) Instants found = {};

    /* Most lines have few, and each costs systemd some work. */
    for (size_t count = 25; instants_after(&found, 2 * SEC_PER_DAY - 1) == INSTANT_MAX; count *= 8) {
        int r =
            analyzer_elapses(line->analyzer, daily, zone_utc(), SEC_PER_DAY - 1, MIN(count, SEC_PER_DAY + 1), &found);
        if (r < 0 || found.n < MIN(count, SEC_PER_DAY + 1))
            return r < 0 ? r : -EOPNOTSUPP;
    }
    FOREACH_ARRAY(t, found.items, found.n)
        if (*t < 2 * SEC_PER_DAY)
            instants_add(&line->times, *t - SEC_PER_DAY);
    return 0;
}

/* As for a crontab's line. Where cron's minutes start with "*", systemd's are "*" or have a step. */
static ScheduleClass classify(const Instants *times, const char *time) {
    const char *minute_field = strchr(time, ':') + 1;
    uint64_t hours = 0, minutes = 0;

    FOREACH_ARRAY(t, times->items, times->n) {
        hours |= BIT(*t / SEC_PER_HOUR);
        minutes |= BIT(*t / SEC_PER_MINUTE % 60);
    }
    if (hours == ALL_HOURS)
        return SCHEDULE_INTERVAL;
    return minute_field[strcspn(minute_field, "*/:")] != ':' && __builtin_popcountll(minutes) > 1 ? SCHEDULE_WINDOW
                                                                                                  : SCHEDULE_FIXED;
}

static bool has_fraction(const char *time) {
    for (const char *dot = time; (dot = strchr(dot, '.')); dot += 2)
        if (dot[1] != '.')
            return true;
    return false;
}

int timer_line_read(Analyzer *analyzer, const char *expression, const Zone *host_zone, time_t now, TimerLine *ret) {
    _cleanup_(timer_line_done) TimerLine line = {.analyzer = analyzer, .known_until = -1};

    int r = analyzer_normalize(analyzer, expression, host_zone, &line.zoneless);
    if (r < 0)
        return r;

    char *colon = strchr(line.zoneless, ':'), *zone = colon ? strchr(colon, ' ') : NULL;
    if (zone)
        *zone++ = '\0';

    const char *space = strrchr(line.zoneless, ' ');
    if (!colon || !space || has_fraction(space))
        return -EOPNOTSUPP;
    r = find_zone(zone, host_zone, now, &line.zone);
    if (r >= 0)
        r = read_times(&line, space + 1);
    if (r < 0)
        return r;

    line.dates = xstrndup(line.zoneless, (size_t)(space - line.zoneless));
    line.class = classify(&line.times, space + 1);
    *ret = TAKE_VALUE(line, (TimerLine){});
    return 0;
}

bool timer_line_holds_every_year(const TimerLine *line) {
    return *line->dates == '*' || strstr(line->dates, " *");
}

static bool has_date(TimerLine *line, time_t midnight) {
    if (streq(line->dates, "*-*-*"))
        return true;

    if (midnight < line->known_from || midnight > line->known_until) {
        _cleanup_free_ char *expression = text_join(line->dates, " 00:00:00", NULL);

        /* From the start of a month, so that the same question comes up again. */
        line->known_from = midnight - (date_from_days(midnight / SEC_PER_DAY).day - 1) * SEC_PER_DAY;
        instants_done(&line->known);
        int r = analyzer_elapses(line->analyzer, expression, zone_utc(), line->known_from - 1, DATES_PER_QUESTION,
                                 &line->known);
        line->error = line->error ?: r;
        line->known_until = line->known.n < DATES_PER_QUESTION ? INSTANT_MAX : line->known.items[line->known.n - 1];
    }
    return instants_have(&line->known, midnight);
}

Instants timer_line_walls(TimerLine *line, time_t first, time_t end) {
    Instants walls = {};

    for (time_t midnight = floor_div(first, SEC_PER_DAY) * SEC_PER_DAY; midnight < end; midnight += SEC_PER_DAY)
        for (time_t time = first - midnight - 1;
             (time = instants_after(&line->times, time)) < MIN(end - midnight, SEC_PER_DAY) &&
             has_date(line, midnight);)
            instants_add(&walls, midnight + time);
    return walls;
}

Instants timer_line_due(TimerLine *line, time_t after, time_t until) {
    Instants due = {};

    /* From one stretch of constant offset to the next. */
    for (time_t first = after + 1; first <= until;) {
        Transition change;
        int before = zone_offset(line->zone, first - 1), offset = zone_offset(line->zone, first);
        time_t end = zone_next_transition(line->zone, first, until, &change) ? change.at : until + 1;
        int reach = line->class == SCHEDULE_INTERVAL ? offset : MIN(before, offset);
        _cleanup_(instants_done) Instants walls = timer_line_walls(line, first + reach, end + offset);

        FOREACH_ARRAY(wall, walls.items, walls.n)
            if (line->class != SCHEDULE_FIXED || !zone_in_second_pass(line->zone, MAX(*wall - offset, first)))
                instants_add(&due, MAX(*wall - offset, first));
        first = end;
    }
    return due;
}

Instants timer_line_elapses(TimerLine *line, time_t after, time_t until) {
    int one = zone_offset(line->zone, after), other = zone_offset(line->zone, until);
    _cleanup_(instants_done) Instants walls =
        timer_line_walls(line, after + MIN(one, other), until + MAX(one, other) + 1);
    Instants elapses = {};

    /* At most, each of those times comes twice. */
    size_t count = MIN(2 * walls.n, (size_t)(until - after));
    int r = count > 0 ? analyzer_elapses(line->analyzer, line->zoneless, line->zone, after, count, &elapses) : 0;
    line->error = line->error ?: r;
    while (elapses.n > 0 && elapses.items[elapses.n - 1] > until)
        elapses.n--;
    return elapses;
}
