/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/hints.h"
#include "base/alloc.h"
#include "base/text.h"
#include "crontab/clock-changes.h"
#include "schedule/words.h"

/* A job that is spread over more hours than this has not chosen the hour of the change. */
#define CHOSEN_HOURS_MAX 4
#define FEBRUARY 2

static void hint_uneven_step(Advice *advice, const Job *job, Field field) {
    static const struct {
        const char *whole, *unit, *cycle, *fix;
        unsigned size;
    } fields[N_FIELDS] = {
        {"0-59/", "minute", "hour", "Use a step that divides 60, or a true period such as @every 45m.", 60},
        {"0-23/", "hour", "day", "Use a step that divides 24, or a true period such as @every 5h.", 24},
        {"*/", "day", "month", "List the days that you mean, or use a true period such as @every 2d.", 31},
        {"1-12/", "month", "year", "Use a step that divides 12, or list the months.", 12},
        {"*/", "day", "week", "List the days that you mean, as in mon,wed,fri.", 7},
    };
    Diagnostic place = place_of_field(job, field);
    _cleanup_free_ char *text = xstrndup(place.text + place.offset, place.length);
    const char *digits = startswith(text, "*/") ?: startswith(text, fields[field].whole);
    unsigned size = fields[field].size;
    uint64_t step;

    if (!digits || parse_unsigned(digits, UINT32_MAX, &step) < 0 || step == 0 || size % step == 0)
        return;

    if (step > size)
        advice_hint(advice, HINT_UNEVEN_STEP, place, fields[field].fix,
                    "a step cannot be longer than the %s, so %.40s matches once each %s", fields[field].cycle, text,
                    fields[field].cycle);
    else
        advice_hint(advice, HINT_UNEVEN_STEP, place, fields[field].fix,
                    "%.40s starts again each %s, so one gap is %s%u %s%s and not %u", text, fields[field].cycle,
                    field == FIELD_DAY ? "at times " : "", size % (unsigned)step, fields[field].unit,
                    size % step == 1 ? "" : "s", (unsigned)step);
}

/* Whether the days are whole weeks of the month, such as 1-7 or 8-14,22-28. */
static bool are_weeks(uint64_t days) {
    while (days != 0) {
        int first = __builtin_ctzll(days), n = __builtin_ctzll(~(days >> first));

        if (n < 6 || n > 8)
            return false;
        days &= ~(BIT(first + n) - 1);
    }
    return true;
}

static void hint_either_day(Advice *advice, const Job *job) {
    const Calendar *calendar = &job->schedule.calendar;
    bool friday_13th = calendar->days == BIT(13) && calendar->weekdays == BIT(5);

    if (!calendar->either_day || __builtin_popcountll(calendar->weekdays) != 1 || calendar->days == 0 ||
        relative_days_any(&calendar->relative) || !(friday_13th || are_weeks(calendar->days)))
        return;

    _cleanup_free_ char *words = schedule_in_words(&job->schedule);
    Diagnostic place = place_of_field(job, FIELD_DAY), last = place_of_field(job, FIELD_WEEKDAY);
    _cleanup_free_ char *fix =
        xasprintf("To need both, write +%.*s as the day of week.", (int)MIN(last.length, 40), last.text + last.offset);

    place.length = last.offset + last.length - place.offset;
    advice_hint(advice, HINT_EITHER_DAY, place, fix, "one of the two day fields is enough, so this starts %s", words);
}

static void hint_every_minute(Advice *advice, const Job *job) {
    const FieldValue *fields = job->syntax.fields;
    uint64_t hours = fields[FIELD_HOUR].values;
    Diagnostic place = place_of_field(job, FIELD_MINUTE);

    /* Hours in a row are a window, and whoever writes a step has thought about the minutes. */
    if (fields[FIELD_MINUTE].star && place.length == 1 && (hours & (hours << 1 | hours >> 23)) == 0)
        advice_hint(advice, HINT_EVERY_MINUTE, place, "For one start, write 0 as the minute. For all 60, write */1.",
                    "* as the minute starts the job 60 times, from %02i:00 to %02i:59", __builtin_ctzll(hours),
                    __builtin_ctzll(hours));
}

static void hint_short_month(Advice *advice, const Job *job) {
    const Calendar *calendar = &job->schedule.calendar;
    uint64_t days = calendar->days | calendar->relative.nearest;
    int day = 63 - __builtin_clzll(days | 1);
    uint64_t lacking = calendar->months & (BIT(FEBRUARY) | (day == 31 ? BIT(4) | BIT(6) | BIT(9) | BIT(11) : 0));
    Diagnostic place = place_of_field(job, FIELD_DAY);

    /* A range or step that runs out with the month is harmless. 29 February is meant, and so is the fifth Friday. */
    if (day <= 28 || lacking == 0 || (days & BIT(day - 1) && days & BIT(28)) ||
        (job->quirks & (QUIRK_LAST_DAY | QUIRK_BOTH_DAYS)) || memchr(place.text + place.offset, '/', place.length) ||
        (day == 29 && calendar->months == BIT(FEBRUARY)))
        return;

    advice_hint(
        advice, HINT_SHORT_MONTH, place, "For the last day of each month, write L, and for its last weekday, LW.",
        "%s no day %i%s, so that start is left out there",
        lacking == BIT(FEBRUARY) ? "February has" : "the short months have", day, day == 29 ? " in most years" : "");
}

void hints_on_fields(Advice *advice, const Job *job) {
    if (!schedule_has_calendar(&job->schedule) || *job->schedule_text == '@')
        return;

    for (Field field = 0; field < N_FIELDS; field++) {
        Quirk quirks = job->syntax.fields[field].quirks;
        Diagnostic place = place_of_field(job, field);
        int shown = (int)MIN(place.length, 40);

        if (quirks & QUIRK_IGNORED_TEXT) {
            _cleanup_free_ char *words = schedule_in_words(&job->schedule);
            char nth[200];
            bool is_nth = field == FIELD_WEEKDAY &&
                          field_advice_on_nth_weekday(place.text + place.offset, place.length, nth, sizeof nth);

            advice_hint(advice, HINT_IGNORED_TEXT, place,
                        is_nth ? nth : "Write whole numbers, ranges and steps, joined by commas.",
                        "the end of %s %.*s is ignored, so this starts %s", field_to_string(field), shown,
                        place.text + place.offset, words);
        }
        if (quirks & QUIRK_BACKWARD_RANGE)
            advice_hint(advice, HINT_BACKWARD_RANGE, place, "Ranges do not wrap around: write 22-2 as 22-23,0-2.",
                        "a range in %s %.*s runs backwards and matches nothing", field_to_string(field), shown,
                        place.text + place.offset);
        hint_uneven_step(advice, job, field);
    }
    hint_either_day(advice, job);
    hint_every_minute(advice, job);
    hint_short_month(advice, job);
}

void hints_on_clock_changes(Advice *advice, const Job *job, time_t now) {
    if (!schedule_has_calendar(&job->schedule) ||
        __builtin_popcountll(calendar_hours(&job->schedule.calendar)) > CHOSEN_HOURS_MAX)
        return;

    Changes changes = changes_ahead(job->zone, now);
    FOREACH_ARRAY(change, changes.items, changes.n) {
        if (change_touches(change, &job->schedule.calendar).n == 0)
            continue;

        _cleanup_free_ char *effect = change_effect_in_words(change, job);
        _cleanup_free_ char *fix = xasprintf(
            "Other schedulers may %s. If that or the shift matters, choose a time outside %s-%s, or set CRON_TZ=UTC.",
            change_skips(change) ? "lose that run" : "double or drop runs then",
            wall_time_text(change->at + MIN(change->before, change->after)).text,
            wall_time_text(change->at + MAX(change->before, change->after) - 1).text);
        advice_hint(advice, change_skips(change) ? HINT_SKIPPED_TIME : HINT_REPEATED_TIME,
                    place_of_field(job, FIELD_HOUR), fix, "on %s in %s, %s",
                    wall_date_text(change->at + change->before).text, zone_name(job->zone), effect);
    }
}
