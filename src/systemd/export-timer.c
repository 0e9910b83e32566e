/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/alloc.h"
#include "base/text.h"
#include "crontab/clock-changes.h"
#include "schedule/words.h"
#include "systemd/export.h"
#include "systemd/unit-text.h"

/* Long enough for a yearly change to fall on each of the seven dates that its rule allows. */
#define YEARS 12

struct ZoneChanges {
    ZoneChanges *next;
    const Zone *zone;
    Transition *items;
    size_t n;
};

/* Starts within one hour of UTC that a local OnCalendar= would miss. */
typedef struct Extra {
    int64_t hour; /* since 1970 */
    uint64_t minutes;
    bool skipped, written;
} Extra;

void target_done(Target *target) {
    for (ZoneChanges *changes; (changes = target->changes); free(changes)) {
        target->changes = changes->next;
        free(changes->items);
    }
}

static int first_year(const Target *target) {
    return date_from_days(floor_div(target->host->now, SEC_PER_DAY)).year;
}

static const ZoneChanges *changes_of_zone(Target *target, const Zone *zone) {
    time_t from = days_from_date(first_year(target), 1, 1) * SEC_PER_DAY,
           until = days_from_date(first_year(target) + YEARS, 1, 1) * SEC_PER_DAY;

    for (const ZoneChanges *known = target->changes; known; known = known->next)
        if (known->zone == zone)
            return known;

    ZoneChanges *changes = xcalloc(1, sizeof(ZoneChanges));
    *changes = (ZoneChanges){.next = target->changes, .zone = zone};
    for (Transition change; zone_next_transition(zone, from, until, &change); from = change.at)
        ARRAY_APPEND(changes->items, changes->n, change);
    return target->changes = changes;
}

static void add_extra(Extra **extras, size_t *n, time_t start, bool skipped) {
    Extra extra = {.hour = floor_div(start, SEC_PER_HOUR), .skipped = skipped};

    if (*n == 0 || (*extras)[*n - 1].hour != extra.hour)
        ARRAY_APPEND(*extras, *n, extra);
    (*extras)[*n - 1].minutes |= BIT(floor_mod(start, SEC_PER_HOUR) / SEC_PER_MINUTE);
}

/* systemd drops a skipped time, and in Dublin a search that walks into the gap drops the rest of that day too. Naming
 * the day's first start from the change on mends both. */
static bool start_after_gap(const Job *job, const Transition *change, time_t *ret) {
    Transition approach = {change->at, change->before - (int)SEC_PER_HOUR, change->after};

    return change_touches(&approach, &job->schedule.calendar).n > 0 && job_next(job, change->at - 1, ret) >= 0 &&
           job_day(job, *ret) == job_day(job, change->at);
}

/* systemd finds one pass of a repeated time, and may find either. So a job that starts in both gets both named, and a
 * job that starts once gets neither: naming the first pass could add it to the second. */
static size_t find_extras(const ZoneChanges *changes, const Job *job, Pair *pair, Extra **ret) {
    bool either_pass = false;
    size_t n = 0;

    FOREACH_ARRAY(change, changes->items, changes->n) {
        time_t repeated = change->before - change->after, t;

        if (change_skips(change)) {
            if (start_after_gap(job, change, &t))
                add_extra(ret, &n, t, /* skipped= */ true);
        } else if (change_touches(change, &job->schedule.calendar).n == 0)
            continue;
        else if (job->schedule.class == SCHEDULE_FIXED)
            either_pass = true;
        else
            for (t = change->at - repeated - 1; job_next(job, t, &t) >= 0 && t < change->at + repeated;)
                add_extra(ret, &n, t, /* skipped= */ false);
    }
    if (either_pass)
        pair_loses(pair, "A time that the clocks repeat starts once, but systemd chooses in which pass.");
    return n;
}

static Date date_of(const Extra *extra) {
    return date_from_days(floor_div(extra->hour, 24));
}

static void put_time_of_day(Buffer *out, const Extra *extra) {
    buffer_printf(out, " %02i:", (int)floor_mod(extra->hour, 24));
    if (extra->minutes == ALL_MINUTES)
        buffer_putc(out, '*');
    else
        for (uint64_t left = extra->minutes; left != 0; left &= left - 1)
            buffer_printf(out, "%s%02i", left == extra->minutes ? "" : ",", __builtin_ctzll(left));
    buffer_puts(out, ":00 UTC\n");
}

static bool same_time_of_week(const Extra *a, const Extra *b) {
    return a->skipped == b->skipped && a->minutes == b->minutes && (a->hour - b->hour) % (24 * 7) == 0;
}

/* "Sun *-03-08..14 07:00:00 UTC", which never runs out, if `first` and those like it come once in each year and fill
 * one week of dates. */
static bool put_yearly(Buffer *out, Extra *first, size_t n) {
    static const char *const weekdays[] = {"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"};
    int64_t earliest = INT64_MAX, latest = INT64_MIN;
    int year = date_of(first).year;

    FOREACH_ARRAY(extra, first, n)
        if (same_time_of_week(extra, first)) {
            Date date = date_of(extra);

            if (date.year != year++ || date.month == 2)
                return false;
            earliest = MIN(earliest, days_from_date(1970, date.month, date.day));
            latest = MAX(latest, days_from_date(1970, date.month, date.day));
        }
    if (year - date_of(first).year != YEARS || latest - earliest != 6)
        return false;

    for (int64_t day = earliest, last; day <= latest; day = last + 1) {
        Date date = date_from_days(day);

        last = MIN(latest, days_from_date(1970, date.month + 1, 0));
        buffer_printf(out, "OnCalendar=%s *-%02i-%02i", weekdays[date_of(first).weekday], date.month, date.day);
        if (last > day)
            buffer_printf(out, "..%02i", date_from_days(last).day);
        put_time_of_day(out, first);
    }
    FOREACH_ARRAY(extra, first, n)
        extra->written |= same_time_of_week(extra, first);
    return true;
}

/* Returns whether some lines hold for one date only. */
static bool put_extras(Buffer *out, Extra *extras, size_t n, bool skipped, time_t now) {
    _cleanup_(buffer_done) Buffer lines = {};
    bool dated = false;

    for (size_t i = 0; i < n; i++) {
        Extra *extra = &extras[i];

        if (extra->skipped != skipped || extra->written || put_yearly(&lines, extra, n - i) ||
            (extra->hour + 1) * SEC_PER_HOUR < now)
            continue;
        buffer_printf(&lines, "OnCalendar=%s", wall_date_text(extra->hour * SEC_PER_HOUR).text);
        put_time_of_day(&lines, extra);
        dated = true;
    }

    if (lines.size > 0)
        buffer_printf(out, "# %s\n%s",
                      skipped ? "When the clocks go forward, the first start from then on:"
                              : "When the clocks go back, both passes of the time that they repeat:",
                      lines.data);
    return dated;
}

/* The plan's lines that hold for every year. Its others overlap with them, which only a gate makes safe. */
static PlanForm put_recurring_lines(Buffer *out, const Job *job, const Zone *unnamed_zone, time_t now) {
    _cleanup_(buffer_done) Buffer plan = {};
    PlanForm form = plan_timer(job, unnamed_zone, now, &plan);

    for (char *rest = plan.data, *line; (line = strsep(&rest, "\n"));) {
        const char *calendar = startswith(line, "OnCalendar=");

        if (calendar && !strchr(DIGITS, *calendar))
            buffer_printf(out, "%s\n", line);
    }
    return form;
}

static void put_calendar(Target *target, const Job *job, Pair *pair) {
    const Host *host = target->host;
    _cleanup_(buffer_done) Buffer lines = {};
    _cleanup_free_ Extra *extras = NULL;

    if (put_recurring_lines(&lines, job, host->zone, host->now) == PLAN_HELD) {
        buffer_printf(&pair->timer, "# In UTC, so that it goes on through a repeated hour.\n%s", lines.data);
        return;
    }

    size_t n = find_extras(changes_of_zone(target, job->zone), job, pair, &extras);
    /* Lines in UTC fit one zone only, so the local ones must not follow the host into another. */
    if (n > 0 && !streq(zone_name(job->zone), "localtime"))
        (void)put_recurring_lines(&pair->timer, job, /* unnamed_zone= */ NULL, host->now);
    else
        buffer_append(&pair->timer, lines.data, lines.size);

    bool dated = put_extras(&pair->timer, extras, n, /* skipped= */ true, host->now);
    if (put_extras(&pair->timer, extras, n, /* skipped= */ false, host->now) || dated)
        pair_loses(pair, "The lines for clock changes end with %i.", first_year(target) + YEARS - 1);
}

/* anacron's periods become days of the calendar, and Persistent= makes up for those that the machine sleeps through. */
static void put_periodic(Target *target, const Job *job, Pair *pair) {
    const Schedule *schedule = &job->schedule;
    Job fixed = *job;
    Calendar *calendar = &fixed.schedule.calendar;

    fixed.schedule.class = SCHEDULE_FIXED;
    calendar->days = schedule->period_months > 0 ? BIT(1) : ALL_DAYS;
    calendar->months = schedule->period_months == 12 ? BIT(1) : ALL_MONTHS;
    calendar->weekdays = schedule->period_months == 0 && schedule->period_days == 7 ? BIT(1) : ALL_WEEKDAYS;
    put_calendar(target, &fixed, pair);

    if (!calendar_has_every_date(calendar)) {
        _cleanup_free_ char *words = schedule_in_words(&fixed.schedule);

        pair_loses(pair, "The period does not count from the last run: the job is due %s.", words);
    }
    pair_loses(pair, "A missed run is made up at once after the boot, with no delay, and anacron's stamp is not kept.");
}

static void put_monotonic(const Job *job, const char *since, Pair *pair) {
    TimeText period = format_duration(job->schedule.period * USEC_PER_SEC);

    /* Not OnActiveSec=, which elapses again after each reload. */
    buffer_printf(&pair->timer, "OnBootSec=%s\n%s=%s\n", period.text, since, period.text);
    pair_loses(pair, "The period counts from the boot or the last run, so starting the timer may run the job at once.");
}

static void put_times(Target *target, const Job *job, Pair *pair) {
    switch (job->schedule.class) {
    case SCHEDULE_BOOT:
        buffer_puts(&pair->timer, target->user_manager ? "OnStartupSec=1s\n" : "OnBootSec=1s\n");
        pair_loses(pair, "Starting the timer runs the job at once: enable it without --now.");
        break;
    case SCHEDULE_AFTER_RUN:
        put_monotonic(job, "OnUnitInactiveSec", pair);
        break;
    case SCHEDULE_EVERY:
        if (put_recurring_lines(&pair->timer, job, target->host->zone, target->host->now) == PLAN_DATED)
            put_monotonic(job, "OnUnitActiveSec", pair);
        break;
    case SCHEDULE_PERIODIC:
        put_periodic(target, job, pair);
        break;
    default:
        put_calendar(target, job, pair);
    }
}

void export_timer(Target *target, const Job *job, Pair *pair) {
    _cleanup_free_ char *words = schedule_in_words(&job->schedule), *schedule = job_schedule_words(job);
    _cleanup_free_ char *description = xasprintf("Start %s %s", export_name(job), words);
    Buffer *out = &pair->timer;

    buffer_puts(out, "# In the crontab: ");
    unit_put_text(out, schedule, 200);
    buffer_puts(out, "\n[Unit]\nDescription=");
    unit_put_text(out, description, 200);
    buffer_puts(out, "\n\n[Timer]\n");
    put_times(target, job, pair);
    /* The default would start it up to a minute late. */
    buffer_puts(out, job->schedule.period % SEC_PER_MINUTE != 0 ? "AccuracySec=1ms\n" : "AccuracySec=1s\n");
    /* With a stamp from an earlier boot, systemd takes an OnBootSec= that has passed as done. */
    if ((job->options.persistent || job->schedule.class == SCHEDULE_PERIODIC) && strstr(out->data, "\nOnCalendar="))
        buffer_puts(out, "Persistent=yes\n");
    buffer_puts(out, "\n[Install]\nWantedBy=timers.target\n");
}
