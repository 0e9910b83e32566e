/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>

#include "base/map.h"
#include "base/printable.h"
#include "base/strv.h"
#include "support.h"

TEST(dates_agree_with_the_c_library) {
    for (int64_t day = -800; day < 200000; day++) {
        time_t t = day * SEC_PER_DAY;
        Date date = date_from_days(day);
        struct tm tm;

        assert_non_null(gmtime_r(&t, &tm));
        assert_true(date.year == tm.tm_year + 1900 && date.month == tm.tm_mon + 1 && date.day == tm.tm_mday);
        assert_int_equal(date.weekday, tm.tm_wday);
        assert_int_equal(days_from_date(date.year, date.month, date.day), day);
    }
    assert_int_equal(days_from_date(2027, 14, 0), days_from_date(2028, 1, 31));
}

TEST(utc_text_is_strict) {
    time_t t;

    assert_int_equal(utc("2027-03-14T07:00:00Z"), 1805007600);
    assert_int_equal(parse_utc("2027-02-30T07:00:00Z", &t), -EINVAL);
    assert_int_equal(parse_utc("2027-03-14T07:00:00Zx", &t), -EINVAL);
}

TEST(durations_are_read) {
    static const struct {
        const char *text;
        time_t seconds;
    } cases[] = {
        {"300", 300},
        {"90m", 5400},
        {"1h30m", 5400},
        {"1h 30min", 5400},
        {"2 days", 172800},
        {"1w", 604800},
        {"", -EINVAL},
        {"1.5h", -EINVAL},
        {"1h30", -EINVAL},
        {"-5", -EINVAL},
        {"5M", -EINVAL},
        {"3661d", -ERANGE},
        {"99999999999999999999s", -ERANGE},
    };

    FOREACH_ARRAY(c, cases, ELEMENTSOF(cases)) {
        time_t seconds = 0;
        int r = parse_duration(c->text, &seconds);

        assert_int_equal(r < 0 ? r : seconds, c->seconds);
    }
}

TEST(durations_are_written) {
    assert_string_equal(format_duration(40 * USEC_PER_MSEC).text, "40ms");
    assert_string_equal(format_duration(2500 * USEC_PER_MSEC).text, "2.5s");
    assert_string_equal(format_duration(-90061 * USEC_PER_SEC).text, "-1d 1h 1min 1s");
}

TEST(text_becomes_printable) {
    static const char *const cases[][2] = {
        {"caf\xc3\xa9 \xe4\xba\x8c\t\xf0\x9f\x98\x80", "caf\xc3\xa9 \xe4\xba\x8c \xf0\x9f\x98\x80"},
        {"\033[2J\r\n\x7f", "\\x1b[2J\\x0d\\x0a\\x7f"},
        {"caf\xe9 \xff", "caf\\xe9 \\xff"},
        {"\xc2\x9b", "\\xc2\\x9b"},                            /* CSI */
        {"\xe2\x80\xa8", "\\xe2\\x80\\xa8"},                   /* line separator */
        {"\xc0\xaf\xed\xa0\x80", "\\xc0\\xaf\\xed\\xa0\\x80"}, /* overlong, surrogate */
    };
    char small[12];

    FOREACH_ARRAY(c, cases, ELEMENTSOF(cases)) {
        _cleanup_free_ char *printable = text_printable((*c)[0]);

        assert_string_equal(printable, (*c)[1]);
    }
    assert_string_equal(text_printable_into("\xe4\xba\x8c\xe4\xba\x8c\xe4\xba\x8c", small, sizeof small),
                        "\xe4\xba\x8c\xe4\xba\x8c...");
}

TEST(words_match_whole) {
    assert_true(word_in("sh", "bash sh"));
    assert_false(word_in("as", "bash sh"));
    assert_false(word_in("bash sh", "bash sh"));
    assert_false(word_in("", "bash sh"));
}

TEST(variables_replace_by_name) {
    _cleanup_(strv_freep) char **env = NULL;

    env_set(&env, "AB", "1");
    env_set(&env, "A", "2");
    env_put(&env, "AB=3=4");
    assert_int_equal(strv_length(env), 2);
    assert_string_equal(env_get(env, "AB"), "3=4");
    assert_null(env_get(env, "ABC"));
}

TEST(maps_copy_their_keys) {
    _cleanup_(map_done) Map map = {};
    char key[] = "one";

    *map_slot(&map, key) = &map;
    key[0] = 'x';
    assert_ptr_equal(map_get(&map, "one"), &map);
    assert_null(map_get(&map, key));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dates_agree_with_the_c_library),
        cmocka_unit_test(utc_text_is_strict),
        cmocka_unit_test(durations_are_read),
        cmocka_unit_test(durations_are_written),
        cmocka_unit_test(text_becomes_printable),
        cmocka_unit_test(words_match_whole),
        cmocka_unit_test(variables_replace_by_name),
        cmocka_unit_test(maps_copy_their_keys),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
