/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <limits.h>

#include "base/alloc.h"
#include "base/text.h"
#include "crontab/anacrontab.h"

#define PERIOD_DAYS_MAX 36600

/* Minutes into the day at which each family first starts anacron. */
#define DEBIAN_FIRST_START (7 * 60 + 30)
#define CRONIE_FIRST_START 1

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

int anacrontab_resolve(Job *job, SyntaxError *error) {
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

/* Unlike in a crontab, the value is all that follows "=", with its blanks and quotes. */
static bool parse_assignment(Parser *parser, const char *start) {
    size_t length = strcspn(start, BLANKS "=");
    const char *equals = skip_blanks(start + length), *value = equals + 1;

    if (length == 0 || *equals != '=')
        return false;

    char *assignment = crontab_own(parser->crontab, xasprintf("%.*s=%s", (int)length, start, value));
    /* Around an address, a shell or an option, blanks can only be a slip. */
    if (option_find(assignment) || startswith(assignment, "MAILTO=") || startswith(assignment, "SHELL=")) {
        value = skip_blanks(value);
        *(char *)mempcpy(assignment + length + 1, value, length_without_trailing_blanks(value, strlen(value))) = '\0';
    }
    parser_add_variable(parser, assignment, value);
    return true;
}

void anacrontab_parse_line(Parser *parser, const char *start) {
    if (parse_assignment(parser, start))
        return;

    const char *schedule_end = skip_word(skip_separators(skip_word(start)));
    const char *identifier = skip_separators(schedule_end), *command = skip_separators(skip_word(identifier));
    Job job = {
        .schedule_text = parser_copy(parser, start, schedule_end),
        .schedule_offset = (size_t)(start - parser->text),
        .label = parser_copy(parser, identifier, skip_word(identifier)),
        .user = parser->user,
        .command = command,
        .command_offset = (size_t)(command - parser->text),
    };
    size_t length = strlen(job.label);

    if (!parser_resolve_job(parser, &job))
        return;
    if (!*command)
        parser_reject(parser, FIELD_COMMAND, command, 1, "Write PERIOD DELAY IDENTIFIER COMMAND.",
                      "the identifier or the command is missing");
    else if (strchr(job.label, '/') || in_charset(job.label, ".") || length > NAME_MAX)
        parser_reject(parser, FIELD_COMMAND, identifier, length, "Put a short name without slashes before the command.",
                      "\"%.60s\" cannot be an identifier, which names a file", job.label);
    else if (map_get(&parser->identifiers, job.label))
        parser_reject(parser, FIELD_COMMAND, identifier, length, "Give each job an identifier of its own.",
                      "an earlier line has the identifier \"%.60s\"", job.label);
    else {
        *map_slot(&parser->identifiers, job.label) = parser;
        parser_add_job(parser, &job);
    }
}
