/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "apply/redraw.h"
#include "base/alloc.h"
#include "base/text.h"

bool is_redraw(const Job *job, const Job *before) {
    _cleanup_free_ char *words = job_schedule_words(job), *old_words = job_schedule_words(before);

    return schedule_has_calendar(&job->schedule) && streq(words, old_words) &&
           (strchr(words, '~') || job->schedule.delay != before->schedule.delay);
}

/* Numbers the stretch within which "~" can move a slot: the hour if it is among the minutes, the day if it is among the
 * hours, and so on. */
static int64_t stretch_of(const Job *job, time_t slot) {
    time_t wall = zone_wall(job->zone, slot);
    int64_t day = floor_div(wall, SEC_PER_DAY);
    Date date = date_from_days(day);
    const char *words[5] = {job->schedule_text};
    bool drawn[5];

    for (size_t i = 0; i < ELEMENTSOF(words); i++) {
        words[i] = i == 0 ? words[0] : skip_separators(skip_word(words[i - 1]));
        drawn[i] = memchr(words[i], '~', (size_t)(skip_word(words[i]) - words[i]));
    }

    if (drawn[3])
        return date.year;
    if (drawn[2])
        return days_from_date(date.year, date.month, 1);
    if (drawn[4]) /* a range up to 7 ends with Sunday */
        return day - floor_mod(date.weekday - !!strchr(words[4], '7'), 7);
    return drawn[1] ? day : drawn[0] ? floor_div(wall, SEC_PER_HOUR) : slot;
}

/* The start that an old slot has become, or 0. */
static time_t counterpart(const Job *job, time_t slot) {
    time_t delay = job->schedule.delay, old = slot + delay, starts[2] = {}, nearest = 0;

    (void)job_previous(job, old, &starts[0]);
    (void)job_next(job, old, &starts[1]);
    FOREACH_ARRAY(start, starts, ELEMENTSOF(starts))
        if (stretch_of(job, *start - delay) == stretch_of(job, slot) && llabs(*start - old) < llabs(nearest - old))
            nearest = *start;
    return nearest;
}

void redraw_follow(const Job *job, const Job *before, const Ledger *ledger, time_t now, Arming *arming) {
    time_t delay = before->schedule.delay, last = 0, coming = 0;

    arming->made = arming->made_until = arming->owed = 0;
    if (ledger_slot_was_taken(ledger, ledger->watermark)) {
        arming->made = ledger->watermark;
        arming->made_until = counterpart(job, ledger->watermark);
    }

    /* A start of this very minute may have been cut off by the edit. */
    (void)job_previous(before, now, &last);
    if (now - last < SEC_PER_MINUTE && ledger->watermark < last - delay)
        coming = last;
    else
        (void)job_next(before, now, &coming);

    time_t moved = counterpart(job, coming - delay);
    if (moved <= now && moved > arming->made_until)
        arming->owed = moved;
}
