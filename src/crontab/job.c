/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/text.h"
#include "crontab/job.h"

#define PERIOD_DAYS_MAX 36600

/* Minutes into the day at which each family first starts anacron. */
#define DEBIAN_FIRST_START (7 * 60 + 30)
#define CRONIE_FIRST_START 1

static const char *const format_names[] = {
    [FORMAT_USER] = "user",
    [FORMAT_SYSTEM] = "system",
    [FORMAT_ANACRON] = "anacron",
};

const char *format_to_string(Format format) {
    return format_names[format];
}

int format_from_string(const char *s, Format *ret) {
    int index = name_lookup(format_names, ELEMENTSOF(format_names), s);

    if (index < 0)
        return -EINVAL;
    *ret = (Format)index;
    return 0;
}

static int parse_period(const char *word, Schedule *schedule) {
    static const struct {
        const char *name;
        int days, months;
    } names[] = {{"@daily", 1, 0}, {"@weekly", 7, 0}, {"@monthly", 0, 1}, {"@yearly", 0, 12}, {"@annually", 0, 12}};
    uint64_t days;

    FOREACH_ARRAY(period, names, ELEMENTSOF(names))
        if (strcasecmp(word, period->name) == 0) {
            schedule->period_days = period->days;
            schedule->period_months = period->months;
            return 0;
        }

    int r = parse_unsigned(word, PERIOD_DAYS_MAX, &days);
    if (r >= 0)
        schedule->period_days = (int)MAX(days, 1);
    return r;
}

static unsigned first_start(const Job *job) {
    if (job->options.has_preferred_hour)
        return job->options.preferred_hour * 60 + CRONIE_FIRST_START;
    if (job->options.end_hour > 0 || job->source.dialect == DIALECT_CRONIE)
        return job->options.first_hour * 60 + CRONIE_FIRST_START;
    return DEBIAN_FIRST_START;
}

/* Turns "PERIOD DELAY" into the time at which anacron would start the job on a machine that is on. */
static int resolve_period(Job *job, SyntaxError *error) {
    const char *text = job->schedule_text, *delay_word = skip_separators(skip_word(text));
    _cleanup_free_ char *period = xstrndup(text, (size_t)(skip_word(text) - text));
    Schedule schedule = {
        .class = SCHEDULE_PERIODIC,
        .calendar = {.days = ALL_DAYS, .months = ALL_MONTHS, .weekdays = ALL_WEEKDAYS},
    };
    uint64_t delay;

    if (parse_period(period, &schedule) < 0)
        return syntax_error(error, FIELD_NICKNAME, 0, strlen(period),
                            "Give a number of days, or @daily, @weekly, @monthly or @yearly.",
                            "\"%.40s\" is not a period", period);
    if (parse_unsigned(delay_word, MINUTES_PER_DAY, &delay) < 0)
        return syntax_error(error, FIELD_NICKNAME, (size_t)(delay_word - text), strlen(delay_word),
                            "Write PERIOD DELAY IDENTIFIER COMMAND, with a delay of up to 1440 minutes.",
                            "\"%.40s\" is not a delay", delay_word);

    job->options.boot_delay = (unsigned)(delay + job->seed % (job->options.random_delay + 1));
    unsigned minute = MIN(first_start(job) + job->options.boot_delay, MINUTES_PER_DAY - 1);
    schedule.calendar.minutes[minute / 60] = BIT(minute % 60);
    job->schedule = schedule;
    return 0;
}

int job_resolve(Job *job, const Zone *host_zone, SyntaxError *error) {
    job->zone = job->options.zone ?: host_zone;
    if (job->source.format == FORMAT_ANACRON)
        return resolve_period(job, error);

    ScheduleContext context = {
        .dialect = job->source.dialect,
        .seed = job->seed,
        .nickname_minute = job->options.boot_delay % 60,
        .nickname_hour = job->options.first_hour,
    };
    int r = schedule_parse(job->schedule_text, &context, &job->schedule, &job->syntax, error);
    if (r < 0)
        return r;

    job->quirks |= job->syntax.quirks;
    job->options.persistent |= job->options.persistent_nicknames && *job->schedule_text == '@';
    /* The low bits have settled "~". */
    schedule_add_random_delay(&job->schedule, job->options.random_delay, job->seed >> 40);
    return 0;
}

char *job_schedule_words(const Job *job) {
    Buffer out = {};

    for (const char *word = job->schedule_text; *word; word = skip_separators(skip_word(word))) {
        if (out.size > 0)
            buffer_putc(&out, ' ');
        buffer_append(&out, word, (size_t)(skip_word(word) - word));
    }
    return buffer_take(&out);
}
