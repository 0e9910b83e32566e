/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "state/trouble.h"
#include "support.h"

#define START INT64_C(1811851200)

/* Plays a run for each letter, "f" for a failure and "s" for a success, and keeps the letters of those that are told.
 */
static char *play(Trouble *trouble, time_t *now, time_t period, const char *results, unsigned rounds) {
    Buffer told = {};

    for (unsigned round = 0; round < rounds; round++)
        for (const char *letter = results; *letter; letter++, *now += period) {
            Run run = {.slot = *now, .result = *letter == 'f' ? RESULT_FAILURE : RESULT_SUCCESS};

            if (trouble_note(trouble, event_of_end(&run, *now), run.trigger, *now))
                buffer_putc(&told, *letter);
        }
    return buffer_take(&told);
}

#define assert_told(period, results, rounds, expected) \
    do { \
        _cleanup_free_ char *told = play(&trouble, &now, period, results, rounds); \
        assert_string_equal(told, expected); \
    } while (0)

TEST(two_days_of_failures_each_minute) {
    Trouble trouble = {};
    time_t now = START;

    assert_told(60, "s", 100, "");
    assert_told(60, "f", 24 * 60, "f");
    assert_told(60, "f", 24 * 60 + 1, "ff");
    assert_int_equal(trouble.count, 48 * 60 + 1);
    assert_int_equal(trouble.since, START + 6000);
    assert_told(60, "s", 100, "s");
}

TEST(a_daily_job_is_told_each_day_even_across_a_clock_change) {
    Trouble trouble = {};
    time_t now = START;

    assert_told(SEC_PER_DAY - 5, "f", 3, "fff");
    assert_told(23 * SEC_PER_HOUR, "ff", 1, "ff");
    assert_told(SEC_PER_DAY, "sf", 4, "sfsfsfsf");
}

TEST(a_job_that_comes_and_goes_is_one_trouble) {
    Trouble trouble = {};
    time_t now = START;

    assert_told(60, "fs", 12 * 60, "fsfsf");
    assert_told(60, "fs", 12 * 60, "f");
    assert_told(60, "s", 58, "");
    assert_told(60, "s", 1, "s");
    assert_told(60, "fs", 10, "f");
    /* Whoever runs it by hand has mended it. */
    assert_true(trouble_note(&trouble, EVENT_RECOVERED, TRIGGER_MANUAL, now));
    assert_told(SEC_PER_HOUR, "s", 24, "");
    assert_told(60, "fs", 1, "fs");
}

TEST(a_clock_that_was_set_back_silences_nothing) {
    Trouble trouble = {};
    time_t now = START + 400 * SEC_PER_DAY;

    assert_told(60, "f", 1, "f");
    now = START;
    assert_told(SEC_PER_HOUR, "f", 25, "f");
}

TEST(notices_alternate_and_stay_few) {
    uint64_t seed = 18;

    for (unsigned share = 1; share < 100; share += 7) {
        Trouble trouble = {};
        unsigned n = 0;
        bool in_trouble = false;

        for (time_t now = START; now < START + 10 * SEC_PER_DAY; now += 60) {
            Event event = random_below(&seed, 100) < share ? EVENT_FAILED : EVENT_RECOVERED;
            bool told = trouble_note(&trouble, event, TRIGGER_TIMER, now);

            assert_true(event == EVENT_FAILED ? told || in_trouble : !told || in_trouble);
            in_trouble = told ? event == EVENT_FAILED : in_trouble;
            n += told;
        }
        assert_in_range(n, 5, share < 15 ? 10 * 24 : 20);
    }
}

TEST(which_ends_count) {
    static const Event events[] = {
        [RESULT_SUCCESS] = EVENT_RECOVERED, [RESULT_FAILURE] = EVENT_FAILED,     [RESULT_SIGNAL] = EVENT_FAILED,
        [RESULT_TIMEOUT] = EVENT_FAILED,    [RESULT_INTERRUPTED] = EVENT_FAILED, [RESULT_OOM] = EVENT_FAILED,
        [RESULT_REFUSED] = EVENT_FAILED,
    };

    for (Result result = 0; result < ELEMENTSOF(events); result++) {
        assert_int_equal(event_of_end(&(Run){.slot = START - 60, .result = result}, START), events[result]);
        assert_int_equal(event_of_end(&(Run){.trigger = TRIGGER_MANUAL, .result = result}, START), events[result]);
        assert_int_equal(event_of_end(&(Run){START, .trigger = TRIGGER_REPEAT, .result = result}, START),
                         events[result]);
        assert_int_equal(event_of_end(&(Run){START - 60, .trigger = TRIGGER_REPEAT, .result = result}, START),
                         EVENT_NONE);
    }
    assert_int_equal(event_of_long_run(&(Run){START - 60}, START), EVENT_STUCK);
    assert_int_equal(event_of_long_run(&(Run){START - 60, .trigger = TRIGGER_REPEAT}, START), EVENT_NONE);
}

TEST(which_skips_count) {
    static const Event events[] = {
        [SKIP_MISSED] = EVENT_MISSED,
        [SKIP_DEADLINE] = EVENT_MISSED,
        [SKIP_ACCOUNT] = EVENT_FAILED,
        [SKIP_DEPENDENCY] = EVENT_MISSED,
    };

    for (Skip reason = 0; reason < ELEMENTSOF(events); reason++) {
        bool held_up = reason == SKIP_OVERLAP || reason == SKIP_SUPERSEDED;

        assert_int_equal(event_of_skip(&(Trouble){}, &(Run){START}, reason, START), events[reason]);
        assert_int_equal(event_of_skip(&(Trouble){.since = START}, &(Run){START}, reason, START),
                         held_up ? EVENT_STUCK : events[reason]);
        assert_int_equal(event_of_skip(&(Trouble){}, &(Run){.trigger = TRIGGER_MANUAL}, reason, START),
                         reason == SKIP_ACCOUNT ? EVENT_FAILED : EVENT_NONE);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_days_of_failures_each_minute),
        cmocka_unit_test(a_daily_job_is_told_each_day_even_across_a_clock_change),
        cmocka_unit_test(a_job_that_comes_and_goes_is_one_trouble),
        cmocka_unit_test(a_clock_that_was_set_back_silences_nothing),
        cmocka_unit_test(notices_alternate_and_stay_few),
        cmocka_unit_test(which_ends_count),
        cmocka_unit_test(which_skips_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
