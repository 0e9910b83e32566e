/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The time fields against a table of what Debian's cron and cronie make of a thousand expressions. */

#include "base/fs.h"
#include "support.h"

/* The forms that we take although that cron does not, or reads them otherwise. */
#define ALSO_TAKEN (QUIRK_LONG_NAME | QUIRK_NICKNAME_CASE | QUIRK_OTHER_NICKNAME | QUIRKS_OF_DAY_FORMS)
#define ALSO_TAKEN_FROM_CRONIE (QUIRK_RANDOM | QUIRK_LEADING_DASH)

/* The calendar repeats after 28 years. */
#define CYCLE_DAYS (28 * INT64_C(366))

typedef struct Tally {
    unsigned same, rejected, never, exceptions;
} Tally;

static Calendar calendar_of(const char *result, FieldValue *fields) {
    char *rest = (char *)result;

    for (Field field = 0; field < N_FIELDS; field++)
        fields[field].values = strtoull(rest, &rest, 16);
    fields[FIELD_MINUTE].star = rest[1] == '1';

    Calendar calendar = {
        .days = fields[FIELD_DAY].values,
        .months = fields[FIELD_MONTH].values,
        .weekdays = fields[FIELD_WEEKDAY].values,
        .either_day = rest[3] == '0' && rest[4] == '0',
    };
    for (int hour = 0; hour < 24; hour++)
        calendar.minutes[hour] = fields[FIELD_HOUR].values & BIT(hour) ? fields[FIELD_MINUTE].values : 0;
    return calendar;
}

static bool can_fire(const Calendar *calendar) {
    for (int64_t day = 0; day < CYCLE_DAYS && calendar_hours(calendar) != 0; day++)
        if (calendar_matches_date(calendar, date_from_days(day)))
            return true;
    return false;
}

static bool same_times(const Calendar *a, const Calendar *b) {
    for (int64_t day = 0; day < CYCLE_DAYS; day++)
        if (calendar_matches_date(a, date_from_days(day)) != calendar_matches_date(b, date_from_days(day)))
            return false;
    return memcmp(a->minutes, b->minutes, sizeof a->minutes) == 0;
}

static bool agrees(const Job *job, const char *result, Dialect dialect, Tally *tally) {
    Quirk quirks = job ? job->quirks : 0;
    FieldValue fields[N_FIELDS] = {};

    if (streq(result, "error")) {
        *(job ? &tally->exceptions : &tally->rejected) += 1;
        return !job || (quirks & (ALSO_TAKEN | (dialect == DIALECT_DEBIAN ? ALSO_TAKEN_FROM_CRONIE : 0)));
    }
    if (word_in(result, "reboot random")) {
        tally->same++;
        return job && (streq(result, "reboot") ? job->schedule.class == SCHEDULE_BOOT : quirks & QUIRK_RANDOM);
    }
    if (quirks & (QUIRK_RANDOM | QUIRK_RANGE_TO_SUNDAY)) {
        tally->exceptions++;
        return true;
    }

    Calendar expected = calendar_of(result, fields);
    if (!can_fire(&expected)) {
        tally->never++;
        return !job;
    }
    tally->same++;
    return job && same_times(&expected, &job->schedule.calendar) &&
           job->syntax.fields[FIELD_MINUTE].star == fields[FIELD_MINUTE].star;
}

static void check_table(Dialect dialect) {
    _cleanup_free_ char *path = xasprintf("%s/fields.tsv", getenv("CRONTIMER_DATA") ?: "tests/data");
    _cleanup_fclose_ FILE *table = fopen(path, "re");
    unsigned wrong = 0;
    Tally tally = {};
    char row[1024];

    assert_non_null(table);

    while (fgets(row, sizeof row, table)) {
        char *rest = row;
        const char *expression = strsep(&rest, "\t"), *debian = strsep(&rest, "\t"), *cronie = strsep(&rest, "\n");

        if (*row == '#')
            continue;

        _cleanup_free_ char *line = xasprintf("%s /bin/true\n", expression);
        _cleanup_(crontab_freep) Crontab *crontab = parse_bytes(line, strlen(line), FORMAT_USER, dialect);
        assert_int_equal(crontab->n_jobs + crontab_count_errors(crontab), 1);
        if (!agrees(crontab->jobs, dialect == DIALECT_DEBIAN ? debian : cronie, dialect, &tally)) {
            print_error("%s: %s\n", expression, crontab->jobs ? "read otherwise" : crontab->diagnostics->cause);
            wrong++;
        }
    }

    print_message("%u the same, %u rejected by both, %u can never fire, %u forms that we also take\n", tally.same,
                  tally.rejected, tally.never, tally.exceptions);
    assert_int_equal(wrong, 0);
    assert_true(tally.same > 600);
}

TEST(as_debian) {
    check_table(DIALECT_DEBIAN);
}

TEST(as_cronie) {
    check_table(DIALECT_CRONIE);
}

/* The table's kinds of disagreement, for where it is missing. Minutes or weekdays as a mask; 0 for an error. */
TEST(where_the_dialects_differ) {
    static const struct {
        const char *line;
        Field field;
        uint64_t values[2];
    } cases[] = {
        {"1.5 * * * * x", FIELD_MINUTE, {BIT(1), 0}},
        {"0-60/59 * * * * x", FIELD_MINUTE, {0, BIT(0) | BIT(59)}},
        {"9~3 * * * * x", FIELD_MINUTE, {BIT(9), 0}},
        {"7~7 * * * * x", FIELD_MINUTE, {BIT(7), BIT(7)}},
        {"22-2,4 * * * * x", FIELD_MINUTE, {BIT(4), BIT(4)}},
        {"5/10 * * * * x", FIELD_MINUTE, {0, 0}},
        {"-3 * * * * x", FIELD_MINUTE, {BIT(3), BIT(3)}},
        {"* * * * fri-sun x", FIELD_WEEKDAY, {0x61, 0x61}},
        {"* * * * Monday-tuesday x", FIELD_WEEKDAY, {0x6, 0x6}},
        {"* * 30 2 * x", FIELD_DAY, {0, 0}},
        {"* * L,1.5 * * x", FIELD_DAY, {0, 0}},
        {"* * * * +5#3 x", FIELD_WEEKDAY, {0, 0}},
    };

    FOREACH_ARRAY(c, cases, ELEMENTSOF(cases))
        for (Dialect dialect = DIALECT_DEBIAN; dialect <= DIALECT_CRONIE; dialect++) {
            _cleanup_(crontab_freep) Crontab *crontab = parse_bytes(c->line, strlen(c->line), FORMAT_USER, dialect);

            assert_int_equal(crontab->jobs ? crontab->jobs->syntax.fields[c->field].values : 0, c->values[dialect]);
        }
}

/* Debian's cron runs these lines, so they keep the meaning that they have there. */
TEST(text_that_debian_ignores_is_no_day_form) {
    static const char *const lines[][2] = {
        {"0 0 * * 5#3 x", "0 0 * * 5 x"},  {"0 0 * * 5#L x", "0 0 * * 5 x"}, {"0 0 *L * * x", "0 0 * * * x"},
        {"0 0 1.,L * * x", "0 0 1 * * x"}, {"0 0 1 * 5+ x", "0 0 1 * 5 x"},
    };

    FOREACH_ARRAY(pair, lines, ELEMENTSOF(lines)) {
        _cleanup_(crontab_freep) Crontab *odd = parse_user((*pair)[0]), *plain = parse_user((*pair)[1]);

        assert_int_equal(odd->n_jobs, 1);
        assert_true(schedule_equal(&odd->jobs->schedule, &plain->jobs->schedule));
    }
}

TEST(errors_say_what_to_write) {
    static const char *const cases[][2] = {
        {"0 0 * * fri#3", "write 15-21 as the day of month and +fri as the day of week."},
        {"0 0 * * 6#1", "Quartz counts from 1"},
        {"0 0 * * 5#L", "write friL"},
        {"0 0 * * L", "write 5L or friL"},
        {"0 0 * * L5", "write 5L or friL"},
        {"0 0 * * 8L", "Use 0-7"},
        {"0 0 * * 1-5L", "Use 0-7"},
        {"0 0 * * +", "A + stands only"},
        {"0 0 * * mon,+fri", "A + stands only"},
        {"0 0 +1 * fri", "A + stands only"},
        {"0 0 W * *", "write 15W"},
        {"0 0 -1 * *", "write L"},
        {"0 0 last * *", "write L"},
        {"0 0 L-31 * *", "Use L-1 to L-30"},
        {"0 0 L-4294967297 * *", "Use L-1 to L-30"},
        {"0 0 0W * *", "Use 1-31"},
        {"0 0 1-5W * *", "Use 1-31"},
        {"0 0 L/2 * *", "Use 1-31"},
        {"0 0 30W 2 *", "Choose a day that the month has"},
        {"0 0 15W * +sat", "Write * in one of them"},
        {"0 0 1-7 * +5L", "Write * in one of them"},
        {"0 0 L * ?", "Write * in place of ?"},
        {"H H(0-7) * * *", "write ~ in place of H"},
        {"cron(0 6 L * ? *)", "Leave out cron( )"},
        {"rate(5 minutes)", "@every 5m"},
    };

    FOREACH_ARRAY(c, cases, ELEMENTSOF(cases)) {
        SyntaxError error = {};
        Schedule schedule;

        if (schedule_parse((*c)[0], &(ScheduleContext){.dialect = DIALECT_CRONIE}, &schedule, NULL, &error) >= 0 ||
            !strstr(error.fix, (*c)[1]))
            fail_msg("%s: %s", (*c)[0], error.fix);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(as_debian),
        cmocka_unit_test(as_cronie),
        cmocka_unit_test(where_the_dialects_differ),
        cmocka_unit_test(text_that_debian_ignores_is_no_day_form),
        cmocka_unit_test(errors_say_what_to_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
