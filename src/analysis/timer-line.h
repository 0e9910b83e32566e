/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* One OnCalendar= line of a timer that is not ours: what its author meant, and when that is due by our rules. systemd
 * tells the meaning, by listing the line's dates and its times of day in UTC, where no clock changes. */

#include "analysis/analyzer.h"
#include "schedule/schedule.h"

typedef struct TimerLine {
    Analyzer *analyzer;
    char *dates;    /* the part before the time */
    char *zoneless; /* all but the zone */
    const Zone *zone;
    ScheduleClass class;
    Instants times; /* seconds of the day */
    /* The dates that it has among those from `known_from` to `known_until`, all as their midnights. */
    Instants known;
    time_t known_from, known_until;
    int error; /* of a question since it was read */
} TimerLine;

/* -EINVAL if systemd ignores the line. -EOPNOTSUPP if it has fractions of a second, or an abbreviation for a zone. */
int timer_line_read(Analyzer *analyzer, const char *expression, const Zone *host_zone, time_t now, TimerLine *ret);
void timer_line_done(TimerLine *line);

bool timer_line_holds_every_year(const TimerLine *line);

/* Each of these returns a new set. */

/* Its wall-clock times in [first, end). */
Instants timer_line_walls(TimerLine *line, time_t first, time_t end);
/* Its starts in (after, until], by the rules of crontab(5). */
Instants timer_line_due(TimerLine *line, time_t after, time_t until);
/* The times in (after, until] at which systemd has it elapse. */
Instants timer_line_elapses(TimerLine *line, time_t after, time_t until);
