/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/foreign-job.h"
#include "base/alloc.h"
#include "base/text.h"
#include "crontab/clock-changes.h"

/* Where a rule loses every start of a rare schedule, the search ends here. */
#define SEARCH_SPAN (SEC_PER_DAY * 366 * 40)

typedef struct Fields {
    uint64_t values[N_FIELDS];
    bool star[N_FIELDS], bare_star[N_FIELDS], star_or_range[N_FIELDS];
    bool refused, relative_day_in_list;
} Fields;

static bool ends_with_seven(const char *item) {
    size_t length = strcspn(item, "/");

    return length > 0 && item[length - 1] == '7';
}

/* The days of a step from "*", had it started at 0. */
static uint64_t days_from_zero(uint64_t days) {
    uint64_t later = days & ~BIT(1), from_zero = 0;

    for (int step = later != 0 ? __builtin_ctzll(later) - 1 : 32, day = step; day <= 31; day += step)
        from_zero |= BIT(day);
    return from_zero;
}

/* Item by item, since that is how the readings differ. */
static void read_field(const Scheduler *scheduler, const Job *job, Field field, const char *word, Fields *fields) {
    _cleanup_free_ char *list = xstrndup(word, (size_t)(skip_word(word) - word));
    char *tilde = strchr(list, '~'), *rest = list;

    if (tilde && scheduler->tilde_ends_field)
        *tilde = '\0';
    fields->values[field] = 0;
    fields->star_or_range[field] = strpbrk(list, "*-");
    fields->bare_star[field] = false;
    fields->relative_day_in_list |= relative_days_any(&job->syntax.fields[field].relative) && strchr(list, ',');

    for (const char *item; (item = strsep(&rest, ","));) {
        bool seven = field == FIELD_WEEKDAY && ends_with_seven(item);
        SyntaxError error;
        FieldValue value;

        if (field_parse(field, item, 0, job->source.dialect, job->seed >> (field * 10), &value, &error) < 0 ||
            (seven && scheduler->seven == SEVEN_REFUSED)) {
            fields->refused = true;
            return;
        }
        if (seven && scheduler->seven == SEVEN_IS_EVERY_DAY)
            value.values = ALL_WEEKDAYS;
        if (field == FIELD_DAY && scheduler->days_step_from_zero && value.star)
            value.values = days_from_zero(value.values);
        if (!(value.quirks & scheduler->empty))
            fields->values[field] |= value.values;
        fields->bare_star[field] |= word_in(item, "* */1");
        if (value.quirks & QUIRK_IGNORED_TEXT)
            return;
    }
}

static Fields read_fields(const Scheduler *scheduler, const Job *job) {
    const char *word = job->schedule_text;
    Fields fields = {};

    for (Field field = 0; field < N_FIELDS; field++) {
        fields.values[field] = job->syntax.fields[field].values;
        fields.star[field] = fields.bare_star[field] = fields.star_or_range[field] = job->syntax.fields[field].star;

        if (*job->schedule_text != '@') {
            read_field(scheduler, job, field, word, &fields);
            word = skip_separators(skip_word(word));
        } else if (field <= FIELD_HOUR && !fields.star[field])
            fields.values[field] = BIT(0); /* DELAY and START_HOURS_RANGE move a nickname only here */
    }
    return fields;
}

static bool takes_either_day(DayRule rule, const Fields *fields, const Job *job) {
    switch (rule) {
    case DAYS_BOTH:
        return false;
    case DAYS_EITHER_UNLESS_FULL:
        return !fields->bare_star[FIELD_DAY] && fields->values[FIELD_WEEKDAY] != ALL_WEEKDAYS;
    case DAYS_EITHER_UNLESS_BARE_STAR:
        return !fields->bare_star[FIELD_DAY] && !fields->bare_star[FIELD_WEEKDAY];
    default:
        return job->schedule.calendar.either_day;
    }
}

static bool counts_as_interval(IntervalTest test, const Fields *fields, ScheduleClass ours) {
    switch (test) {
    case INTERVAL_STAR:
        return fields->star[FIELD_MINUTE] || fields->star[FIELD_HOUR];
    case INTERVAL_STAR_OR_RANGE:
        return fields->star_or_range[FIELD_MINUTE] || fields->star_or_range[FIELD_HOUR];
    case INTERVAL_HOURLY:
        return ours == SCHEDULE_INTERVAL && __builtin_popcountll(fields->values[FIELD_MINUTE]) == 1;
    default:
        return ours != SCHEDULE_FIXED;
    }
}

static Calendar calendar_of_fields(const Fields *fields, DayRule rule, const Job *job) {
    Calendar calendar = {
        .days = fields->values[FIELD_DAY],
        .months = fields->values[FIELD_MONTH],
        .weekdays = fields->values[FIELD_WEEKDAY],
        .relative = job->schedule.calendar.relative,
        .either_day = takes_either_day(rule, fields, job),
    };

    for (int hour = 0; hour < 24; hour++)
        if (fields->values[FIELD_HOUR] & BIT(hour))
            calendar.minutes[hour] = fields->values[FIELD_MINUTE];
    return calendar;
}

static const char *remark_on_reading(const ForeignJob *foreign, const Fields *fields) {
    const Job *job = foreign->job;
    bool both_restrict = foreign->calendar.days != ALL_DAYS || foreign->calendar.weekdays != ALL_WEEKDAYS;

    if (foreign->zone != job->zone)
        return "has no CRON_TZ, and goes by the host's zone";
    for (Field field = 0; field < N_FIELDS; field++)
        if (fields->values[field] != job->syntax.fields[field].values)
            return "reads a time field in another way";
    if (both_restrict && foreign->calendar.either_day != job->schedule.calendar.either_day)
        return foreign->calendar.either_day ? "needs only one of the two day fields" : "needs both day fields";
    return job->schedule.delay > 0 ? "has no RANDOM_DELAY" : NULL;
}

static ForeignJob without_starts(ForeignJob foreign, Reading reading, const char *remark) {
    foreign.reading = reading;
    foreign.remark = remark;
    return foreign;
}

ForeignJob foreign_job_from(const Scheduler *scheduler, const Job *job, const Zone *host_zone) {
    ForeignJob foreign = {
        .scheduler = scheduler, .job = job, .zone = scheduler->zone == ZONE_OF_HOST ? host_zone : job->zone};

    if (job->quirks & scheduler->refuses)
        return without_starts(foreign, READING_NEVER, "refuses this line");
    if (!schedule_has_calendar(&job->schedule))
        return without_starts(foreign, READING_UNKNOWN, "has no times to compare for this kind of schedule");
    if (job->quirks & scheduler->unpredictable)
        return without_starts(foreign, READING_UNKNOWN, "has no known starts for this form of the time fields");
    if (job->options.random_delay > 0 && scheduler->draws_random_delay)
        return without_starts(foreign, READING_UNKNOWN, "draws its RANDOM_DELAY anew whenever it is started");

    Fields fields = read_fields(scheduler, job);
    if (fields.refused)
        return without_starts(foreign, READING_NEVER, "refuses this line");
    if (fields.relative_day_in_list && scheduler->relative_days_stand_alone)
        return without_starts(foreign, READING_UNKNOWN, "has no known starts for L or W in a list");
    foreign.calendar = calendar_of_fields(&fields, scheduler->days, job);
    if (calendar_is_empty(&foreign.calendar))
        return without_starts(foreign, READING_NEVER, "finds no time that matches this line");

    bool interval = counts_as_interval(scheduler->interval_test, &fields, job->schedule.class);
    foreign.rules = interval ? scheduler->interval : scheduler->fixed;
    if (scheduler->zone == ZONE_OF_JOB_ON_HOST_CLOCK && job->options.zone) {
        foreign.rules = (ChangeRules){SKIPPED_LOST, REPEATED_TWICE};
        foreign.pausing_zone = interval ? NULL : host_zone;
    }
    foreign.remark = remark_on_reading(&foreign, &fields);
    return foreign;
}

static bool in_first_pass(const Zone *zone, time_t t) {
    Transition change;

    return zone_next_transition(zone, t, t + SEC_PER_DAY, &change) && change.at - t <= change.before - change.after;
}

static bool matches_wall_clock(const ForeignJob *foreign, time_t t) {
    time_t wall = zone_wall(foreign->zone, t), second = floor_mod(wall, SEC_PER_DAY);

    return second % SEC_PER_MINUTE == 0 &&
           (foreign->calendar.minutes[second / SEC_PER_HOUR] & BIT(second / SEC_PER_MINUTE % 60)) &&
           calendar_matches_date(&foreign->calendar, date_from_days(floor_div(wall, SEC_PER_DAY)));
}

static unsigned count_skipped(const ForeignJob *foreign, const Transition *change) {
    return change_skips(change) ? change_touches(change, &foreign->calendar).n : 0;
}

/* The start that SKIPPED_SHIFTED makes for a change in the day up to `t`. */
static bool shifted_start(const ForeignJob *foreign, time_t t, ForeignStart *ret) {
    Transition change;

    if (foreign->rules.skipped != SKIPPED_SHIFTED ||
        !zone_next_transition(foreign->zone, t - SEC_PER_DAY, t, &change) || count_skipped(foreign, &change) == 0)
        return false;

    time_t at = change_touches(&change, &foreign->calendar).first - change.before;
    *ret = (ForeignStart){.at = at, .count = 1, .moved_by = matches_wall_clock(foreign, at) ? 0 : at - change.at};
    return true;
}

/* Whether it starts at `t`, or may. */
static bool start_at(const ForeignJob *foreign, time_t t, ForeignStart *ret) {
    bool matches = matches_wall_clock(foreign, t), second_pass = zone_in_second_pass(foreign->zone, t);
    Transition change;

    if (shifted_start(foreign, t, ret) && ret->at == t)
        return true;

    *ret = (ForeignStart){.at = t, .count = matches};
    if (foreign->pausing_zone && zone_in_second_pass(foreign->pausing_zone, t))
        return false;
    if (matches && foreign->rules.repeated == REPEATED_UNDOCUMENTED &&
        (second_pass || in_first_pass(foreign->zone, t))) {
        ret->count = 0;
        return true;
    }
    if (second_pass)
        return matches && foreign->rules.repeated == REPEATED_TWICE;

    unsigned skipped = zone_next_transition(foreign->zone, t - 1, t, &change) ? count_skipped(foreign, &change) : 0;
    if (foreign->rules.skipped == SKIPPED_EACH_AT_CHANGE)
        ret->count += skipped;
    else if (foreign->rules.skipped == SKIPPED_ONE_AT_CHANGE && skipped > 0)
        ret->count = 1;
    return ret->count > 0 || (skipped > 0 && foreign->rules.skipped == SKIPPED_UNDOCUMENTED);
}

bool foreign_job_next(const ForeignJob *foreign, time_t after, ForeignStart *ret) {
    /* This class stops at every instant that a rule could choose, but for a shifted one. */
    const Schedule candidates = {.class = SCHEDULE_WINDOW, .calendar = foreign->calendar};

    for (time_t t = after, next; foreign->reading == READING_STARTS && t < after + SEARCH_SPAN; t = next) {
        (void)schedule_next(&candidates, foreign->zone, t, &next);
        if (shifted_start(foreign, t, ret) && ret->at > t && ret->at < next)
            return true;
        if (start_at(foreign, next, ret))
            return true;
    }
    return false;
}

const char *mark_to_string(Mark mark) {
    static const char *const names[] = {
        [MARK_NONE] = "none",   [MARK_SAME] = "same",   [MARK_LOST] = "lost", [MARK_DOUBLED] = "doubled",
        [MARK_EXTRA] = "extra", [MARK_LATER] = "later", [MARK_LATE] = "late", [MARK_UNDOCUMENTED] = "undocumented",
    };
    return names[mark];
}

Mark foreign_job_mark(const ForeignJob *foreign, time_t at) {
    time_t next;
    bool ours = schedule_has_slots(&foreign->job->schedule) && job_next(foreign->job, at - 1, &next) >= 0 && next == at;
    ForeignStart start;

    if (foreign->reading == READING_UNKNOWN)
        return MARK_UNDOCUMENTED;
    if (foreign->reading == READING_NEVER)
        return ours ? MARK_LOST : MARK_NONE;

    if (!start_at(foreign, at, &start)) {
        if (!ours)
            return MARK_NONE;
        return shifted_start(foreign, at, &start) && start.at - start.moved_by == at ? MARK_LATER : MARK_LOST;
    }
    if (start.count == 0)
        return MARK_UNDOCUMENTED;
    if (ours || start.count > 1)
        return start.count > 1 ? MARK_DOUBLED : MARK_SAME;
    if (start.moved_by > 0)
        return MARK_LATE;
    return zone_in_second_pass(foreign->zone, at) && !foreign->remark ? MARK_DOUBLED : MARK_EXTRA;
}

bool foreign_job_next_difference(const ForeignJob *foreign, time_t after, time_t until, time_t *ret) {
    if (foreign->reading == READING_UNKNOWN)
        return false;

    for (time_t t = after;;) {
        time_t ours = INSTANT_MAX;
        ForeignStart theirs;

        (void)job_next(foreign->job, t, &ours);
        t = foreign_job_next(foreign, t, &theirs) ? MIN(ours, theirs.at) : ours;
        if (t > until)
            return false;
        if (foreign_job_mark(foreign, t) > MARK_SAME) {
            *ret = t;
            return true;
        }
    }
}
