/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/alloc.h"
#include "schedule/parse.h"
#include "schedule/words.h"

static Schedule parse(const char *text) {
    SyntaxError error;
    Schedule schedule;

    assert_int_equal(schedule_parse(text, &(ScheduleContext){}, &schedule, NULL, &error), 0);
    return schedule;
}

static void expect_words(const Schedule *schedule, const char *expected) {
    _cleanup_free_ char *words = schedule_in_words(schedule);

    assert_string_equal(words, expected);
}

static void test_written_schedules(void **state) {
    static const char *const cases[][2] = {
        {"30 2 * * *", "at 02:30 every day"},
        {"0 */6 * * *", "at 00:00, 06:00, 12:00 and 18:00 every day"},
        {"0 */2 * * *", "every 2 hours from 00:00 to 22:00 every day"},
        {"5 9-17 * * 6,0", "every hour from 09:05 to 17:05 on weekends"},
        {"*/15 1-5 * * 1-5", "every 15 minutes from 01:00 to 05:45 on weekdays"},
        {"* 3 * * *", "every minute from 03:00 to 03:59 every day"},
        {"*/30 0-2,22-23 * * *", "every 30 minutes from 00:00 to 02:30 and from 22:00 to 23:30 every day"},
        {"*/10 */2 * * *", "every 10 minutes of hours 0, 2, 4, ... 22 every day"},
        {"5,20 9-17 * * *", "at minutes 5 and 20 of hours 9 to 17 every day"},
        {"0 1,2,4,8,16 * * *", "at 01:00, 02:00, 04:00, 08:00 and 16:00 every day"},
        {"* * * * *", "every minute"},
        {"*/15 * * * *", "every 15 minutes"},
        {"*/5 * * * 1-5", "every 5 minutes on weekdays"},
        {"*/7 * * * *", "every hour at minutes 0, 7, 14, ... 56"},
        {"*/45 * * * *", "every hour at minutes 0 and 45"},
        {"0,10,30,40 * * * *", "every hour at minutes 0, 10, 30 and 40"},
        {"17 * * * *", "every hour at minute 17"},
        {"@hourly", "every hour on the hour"},
        {"@weekly", "at 00:00 every Sunday"},
        {"0 0 * * 0-4", "at 00:00 every Monday to Thursday and Sunday"},
        {"0 0 * 6-8 *", "at 00:00 every day in June to August"},
        {"0 0 1,2,11,23 * *", "at 00:00 on the 1st, 2nd, 11th and 23rd of every month"},
        {"0 0 31 * *", "at 00:00 on the 31st of each month that has one"},
        {"0 0 29 2 *", "at 00:00 on the 29th of February"},
        {"0 0 1-7 * 5", "at 00:00 on the 1st to 7th of every month, and also every Friday"},
        {"0 0 1 1 1", "at 00:00 on the 1st of January, and also every Monday in January"},
        {"0 0 */2 * 1", "at 00:00 on the 1st, 3rd, 5th, ... 31st of every month, but only on Monday"},
        {"0 0 1-31 * 1", "at 00:00 every day"},
        {"0 0 9-3 * 1", "at 00:00 every Monday"},
        {"0 0 3 * 5-1", "at 00:00 on the 3rd of every month"},
        {"0 0 L * *", "at 00:00 on the last day of every month"},
        {"0 0 1,15,L 3,6 *", "at 00:00 on the 1st and 15th and the last day of March and June"},
        {"0 0 L-1 * *", "at 00:00 on the day before the last day of every month"},
        {"0 0 L-28 * *", "at 00:00 on the day 28 days before the last day of each month that has one"},
        {"0 0 1W,15W,LW * *",
         "at 00:00 on the first weekday, the weekday nearest the 15th and the last weekday of every month"},
        {"0 0 L-3W * *", "at 00:00 on the weekday nearest the day 3 days before the last day of every month"},
        {"0 0 * * 5L", "at 00:00 on the last Friday of every month"},
        {"0 0 * * mon,friL,7L", "at 00:00 every Monday, and on the last Friday and Sunday of every month"},
        {"0 0 1 * 5L", "at 00:00 on the 1st of every month, and also on the last Friday of every month"},
        {"0 0 L * +mon,5L", "at 00:00 on the last day of every month, but only on Monday or on the last Friday"},
        {"0 0 1-7 * +fri", "at 00:00 on the first Friday of every month"},
        {"0 0 8-14,22-28 1 +2", "at 00:00 on the second and fourth Tuesday of January"},
        {"0 0 29-31 * +fri", "at 00:00 on the fifth Friday of each month that has one"},
        {"0 0 13 * +fri", "at 00:00 on the 13th of every month, but only on Friday"},
        {"@every 90m", "every 90 minutes"},
        {"@every 1h", "every hour"},
        {"@every 36h", "every 36 hours"},
        {"@every 5h1m", "every 5 hours 1 minute"},
        {"@60", "1 minute after the last run ended"},
        {"@reboot", "once at each boot"},
    };

    (void)state;
    for (size_t i = 0; i < ELEMENTSOF(cases); i++) {
        Schedule schedule = parse(cases[i][0]);

        expect_words(&schedule, cases[i][1]);
    }
}

static void test_delay_that_crosses_an_hour(void **state) {
    Schedule schedule = parse("5,50 9-17 * * *");

    (void)state;
    calendar_shift(&schedule.calendar, 20);
    expect_words(&schedule, "at minute 25 of hour 9, and at minutes 10 and 25 of hours 10 to 17, and at minute 10 of "
                            "hour 18 every day");
}

static void test_periodic(void **state) {
    Schedule schedule = parse("35 7 * * *");

    (void)state;
    schedule.class = SCHEDULE_PERIODIC;
    schedule.period_days = 7;
    expect_words(&schedule, "every 7 days at 07:35, or later if the machine was off");
    schedule.period_months = 1;
    expect_words(&schedule, "every month at 07:35, or later if the machine was off");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_written_schedules),
        cmocka_unit_test(test_delay_that_crosses_an_hour),
        cmocka_unit_test(test_periodic),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
