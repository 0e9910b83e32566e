/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <stdio.h>

#include "base/alloc.h"
#include "base/text.h"
#include "schedule/parse.h"

static const struct {
    const char *name;
    const char *dates; /* the last three fields; NULL for a boot */
    bool any_minute, any_hour;
    bool classic;
} nicknames[] = {
    {"reboot", NULL, .classic = true},
    {"yearly", "1 1 *", .classic = true},
    {"annually", "1 1 *", .classic = true},
    {"monthly", "1 * *", .classic = true},
    {"weekly", "* * 0", .classic = true},
    {"daily", "* * *", .classic = true},
    {"midnight", "* * *", .classic = true},
    {"hourly", "* * *", .any_hour = true, .classic = true},
    {"boot", NULL, .classic = false},
    {"minutely", "* * *", .any_minute = true, .any_hour = true},
    {"quarterly", "1 1,4,7,10 *", .classic = false},
    {"semi-annually", "1 1,7 *", .classic = false},
    {"semiannually", "1 1,7 *", .classic = false},
    {"bi-annually", "1 1,7 *", .classic = false},
    {"biannually", "1 1,7 *", .classic = false},
};

static bool word_is(const char *word, const char *name) {
    size_t length = (size_t)(skip_word(word) - word);

    return length == strlen(name) && strncasecmp(word, name, length) == 0;
}

size_t schedule_length(const char *line) {
    const char *end = line;

    for (int words = word_is(line, "@every") ? 2 : *line == '@' ? 1 : N_FIELDS; words > 0; words--)
        end = skip_word(skip_separators(end));
    return (size_t)(end - line);
}

static ScheduleClass classify(const FieldValue *fields) {
    if (fields[FIELD_HOUR].values == ALL_HOURS)
        return SCHEDULE_INTERVAL;
    if (fields[FIELD_MINUTE].star && __builtin_popcountll(fields[FIELD_MINUTE].values) > 1)
        return SCHEDULE_WINDOW;
    return SCHEDULE_FIXED;
}

static int reject_empty(const char *text, const size_t *offsets, const FieldValue *fields, const Calendar *calendar,
                        SyntaxError *error) {
    for (Field field = 0; field < N_FIELDS; field++)
        if (fields[field].values == 0 && !relative_days_any(&fields[field].relative)) {
            const char *word = text + offsets[field];
            size_t length = (size_t)(skip_word(word) - word);

            return syntax_error(error, field, offsets[field], length,
                                "Ranges do not wrap around: write 22-2 as 22-23,0-2.",
                                "%s %.*s runs backwards and matches nothing, so the job would never run",
                                field_to_string(field), (int)MIN(length, 40), word);
        }

    Calendar any_weekday = *calendar;
    any_weekday.weekdays = ALL_WEEKDAYS;
    if (!calendar_is_empty(&any_weekday))
        return syntax_error(error, FIELD_DAY, offsets[FIELD_DAY],
                            (size_t)(skip_word(text + offsets[FIELD_WEEKDAY]) - text) - offsets[FIELD_DAY],
                            "Write * in one of them. For the last Friday of the month, * * 5L is enough.",
                            "no date matches both day fields, so the job would never run");

    return syntax_error(error, FIELD_DAY, offsets[FIELD_DAY],
                        (size_t)(skip_word(text + offsets[FIELD_MONTH]) - text) - offsets[FIELD_DAY],
                        "Choose a day that the month has. To switch a job off, put # before it.",
                        "this date does not exist, so the job would never run");
}

static int parse_fields(const char *text, const ScheduleContext *context, Schedule *schedule, ScheduleSyntax *syntax,
                        SyntaxError *error) {
    FieldValue *fields = syntax->fields;
    size_t offsets[N_FIELDS];
    const char *p = text;

    for (Field field = 0; field < N_FIELDS; field++) {
        p = skip_separators(p);
        offsets[field] = (size_t)(p - text);
        if (!*p)
            return syntax_error(error, field, offsets[field], 1,
                                "Give five fields: minute, hour, day of month, month and day of week.",
                                "the %s is missing", field_to_string(field));

        int r = field_parse(field, text, offsets[field], context->dialect, context->seed >> (field * 10),
                            &fields[field], error);
        if (r < 0)
            return r;
        syntax->quirks |= fields[field].quirks;
        p = skip_word(p);
    }

    schedule->class = classify(fields);
    schedule->calendar = (Calendar){
        .days = fields[FIELD_DAY].values,
        .months = fields[FIELD_MONTH].values,
        .weekdays = fields[FIELD_WEEKDAY].values,
        .relative = fields[FIELD_DAY].relative,
        .either_day = !fields[FIELD_DAY].star && !fields[FIELD_WEEKDAY].star && !(syntax->quirks & QUIRK_BOTH_DAYS),
    };
    schedule->calendar.relative.last_weekdays = fields[FIELD_WEEKDAY].relative.last_weekdays;
    for (int hour = 0; hour < 24; hour++)
        if (fields[FIELD_HOUR].values & BIT(hour))
            schedule->calendar.minutes[hour] = fields[FIELD_MINUTE].values;

    if (!calendar_is_empty(&schedule->calendar))
        return 0;

    int r = reject_empty(text, offsets, fields, &schedule->calendar, error);
    error->never_fires = true;
    return r;
}

static int parse_period(const char *text, const char *word, ScheduleClass class, Schedule *schedule,
                        ScheduleSyntax *syntax, SyntaxError *error) {
    _cleanup_free_ char *duration = xstrndup(word, (size_t)(skip_word(word) - word));

    /* "@every 5" could mean minutes as well as seconds. */
    if (parse_duration(duration, &schedule->period) < 0 || schedule->period == 0 ||
        (class == SCHEDULE_EVERY && in_charset(duration, DIGITS)))
        return syntax_error(error, FIELD_NICKNAME, (size_t)(word - text), strlen(duration),
                            "Write a span between a second and ten years, as in @every 90m, @every 1h30m or @300.",
                            "\"%.40s\" is not a period", duration);

    schedule->class = class;
    syntax->quirks |= QUIRK_OTHER_NICKNAME;
    return 0;
}

static int parse_nickname(const char *text, const ScheduleContext *context, Schedule *schedule, ScheduleSyntax *syntax,
                          SyntaxError *error) {
    const char *name = text + 1;
    size_t length = (size_t)(skip_word(name) - name);

    if (word_is(name, "every"))
        return parse_period(text, skip_separators(name + length), SCHEDULE_EVERY, schedule, syntax, error);
    if (length > 0 && strspn(name, DIGITS) == length)
        return parse_period(text, name, SCHEDULE_AFTER_RUN, schedule, syntax, error);

    FOREACH_ARRAY(nickname, nicknames, ELEMENTSOF(nicknames)) {
        char minute[12] = "*", hour[12] = "*", fields[64];

        if (!word_is(name, nickname->name))
            continue;
        if (!nickname->classic)
            syntax->quirks |= QUIRK_OTHER_NICKNAME;
        if (strncmp(name, nickname->name, length) != 0)
            syntax->quirks |= QUIRK_NICKNAME_CASE;
        if (!nickname->dates) {
            schedule->class = SCHEDULE_BOOT;
            return 0;
        }

        if (!nickname->any_minute)
            (void)sprintf(minute, "%u", context->nickname_minute);
        if (!nickname->any_hour)
            (void)sprintf(hour, "%u", context->nickname_hour);
        (void)snprintf(fields, sizeof fields, "%s %s %s", minute, hour, nickname->dates);
        return parse_fields(fields, context, schedule, syntax, error);
    }

    return syntax_error(error, FIELD_NICKNAME, 0, length + 1,
                        "Use @hourly, @daily, @weekly, @monthly, @yearly, @reboot or @every 90m.",
                        "@%.*s is not a known schedule", (int)MIN(length, 40), name);
}

int schedule_parse(const char *text, const ScheduleContext *context, Schedule *ret, ScheduleSyntax *ret_syntax,
                   SyntaxError *error) {
    ScheduleSyntax syntax = {};
    Schedule schedule = {};

    int r = (*text == '@' ? parse_nickname : parse_fields)(text, context, &schedule, &syntax, error);
    if (r < 0)
        return r;

    const char *rest = skip_separators(text + schedule_length(text));
    if (*rest)
        return syntax_error(error, FIELD_COMMAND, (size_t)(rest - text), strlen(rest),
                            "Give five fields or a nickname; there is no field for seconds or years.",
                            "there is more text after the schedule");

    if (strstr(text, "\xc2\xa0"))
        syntax.quirks |= QUIRK_ODD_BLANK;
    *ret = schedule;
    if (ret_syntax)
        *ret_syntax = syntax;
    return 0;
}
