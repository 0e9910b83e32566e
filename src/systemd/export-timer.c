/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/alloc.h"
#include "base/text.h"
#include "crontab/clock-changes.h"
#include "crontab/except.h"
#include "schedule/words.h"
#include "systemd/change-lines.h"
#include "systemd/export.h"
#include "systemd/unit-text.h"

struct ZoneChanges {
    ZoneChanges *next;
    const Zone *zone;
    Transition *items;
    size_t n;
};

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
           until = days_from_date(first_year(target) + CHANGE_YEARS, 1, 1) * SEC_PER_DAY;

    for (const ZoneChanges *known = target->changes; known; known = known->next)
        if (known->zone == zone)
            return known;

    ZoneChanges *changes = xcalloc(1, sizeof(ZoneChanges));
    *changes = (ZoneChanges){.next = target->changes, .zone = zone};
    for (Transition change; zone_next_transition(zone, from, until, &change); from = change.at)
        ARRAY_APPEND(changes->items, changes->n, change);
    return target->changes = changes;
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
static void find_extras(const ZoneChanges *changes, const Job *job, Pair *pair, ChangeLines *extras) {
    bool either_pass = false;

    FOREACH_ARRAY(change, changes->items, changes->n) {
        time_t repeated = change->before - change->after, t;

        if (change_skips(change)) {
            if (start_after_gap(job, change, &t))
                change_lines_add(extras, t, /* skipped= */ true);
        } else if (change_touches(change, &job->schedule.calendar).n == 0)
            continue;
        else if (job->schedule.class == SCHEDULE_FIXED)
            either_pass = true;
        else
            for (t = change->at - repeated - 1; job_next(job, t, &t) >= 0 && t < change->at + repeated;)
                change_lines_add(extras, t, /* skipped= */ false);
    }
    if (either_pass)
        pair_loses(pair, "A time that the clocks repeat starts once, but systemd chooses in which pass.");
}

/* The plan's lines that hold for every year. Its others overlap with them, which only a gate makes safe. */
static PlanForm put_recurring_lines(Buffer *out, const Job *job, const Zone *unnamed_zone, time_t now) {
    _cleanup_(buffer_done) Buffer plan = {};
    PlanForm form = plan_timer(job, unnamed_zone, now, &plan);

    for (char *rest = plan.data, *line; (line = strsep(&rest, "\n"));) {
        const char *calendar = startswith(line, "OnCalendar=");

        if (calendar && !(strspn(calendar, DIGITS) == strlen("2027") && calendar[strlen("2027")] == '-'))
            buffer_printf(out, "%s\n", line);
    }
    return form;
}

static void put_calendar(Target *target, const Job *job, Pair *pair) {
    const Host *host = target->host;
    _cleanup_(buffer_done) Buffer lines = {};
    _cleanup_(change_lines_done) ChangeLines extras = {.first_year = first_year(target)};

    if (put_recurring_lines(&lines, job, host->zone, host->now) == PLAN_HELD) {
        buffer_printf(&pair->timer, "# In UTC, so that it goes on through a repeated hour.\n%s", lines.data);
        return;
    }

    find_extras(changes_of_zone(target, job->zone), job, pair, &extras);
    /* Lines in UTC fit one zone only, so the local ones must not follow the host into another. */
    if (extras.n > 0 && !streq(zone_name(job->zone), "localtime"))
        (void)put_recurring_lines(&pair->timer, job, /* unnamed_zone= */ NULL, host->now);
    else
        buffer_append(&pair->timer, lines.data, lines.size);

    if (change_lines_put(&pair->timer, &extras, 1, host->now))
        pair_loses(pair, "The lines for clock changes end with %i.", first_year(target) + CHANGE_YEARS - 1);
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
    if (except_file(job))
        pair_loses(pair, "CRON_EXCEPT has no effect: the job also runs on the dates in that file.");
    /* The default would start it up to a minute late. */
    buffer_puts(out, job->schedule.period % SEC_PER_MINUTE != 0 ? "AccuracySec=1ms\n" : "AccuracySec=1s\n");
    /* With a stamp from an earlier boot, systemd takes an OnBootSec= that has passed as done. */
    if ((job->options.persistent || job->schedule.class == SCHEDULE_PERIODIC) && strstr(out->data, "\nOnCalendar="))
        buffer_puts(out, "Persistent=yes\n");
    buffer_puts(out, "\n[Install]\nWantedBy=timers.target\n");
}
