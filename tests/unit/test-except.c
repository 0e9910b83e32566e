/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>

#include "crontab/except.h"
#include "job-support.h"

/* The listed days of 2027 as "MM-DD MM-DD", then "+" if 2028 has some too, then "!" if a line is bad. */
static char *listed_days(const char *data, size_t size) {
    _cleanup_(crontab_freep) Crontab *crontab = parse_user("0 6 * * * work\n");
    _cleanup_(except_freep) Except *except = except_parse(data, size);
    Buffer out = {};

    for (int64_t day = days_from_date(2027, 1, 1); day < days_from_date(2029, 1, 1); day++) {
        Date date = date_from_days(day);

        if (!except_skips(except, crontab->jobs, day * SEC_PER_DAY))
            continue;
        if (date.year == 2028) {
            buffer_putc(&out, '+');
            break;
        }
        buffer_printf(&out, "%s%02i-%02i", out.size > 0 ? " " : "", date.month, date.day);
    }
    buffer_puts(&out, except_trouble(except) ? "!" : "");
    return buffer_take(&out);
}

TEST(dates_as_people_type_them) {
    static const char *const cases[][2] = {
        {"2027-12-25", "12-25"},
        {"  2027-1-5\t# a comment\n\n# another\n", "01-05"},
        {"2027/12/25\n2027.12.26\n20271227\n28.12.2027\n29-Dec-2027", "12-25 12-26 12-27 12-28 12-29"},
        {"25 December 2027\nDec 26, 2027\ndecember 27th 2027\n28th of Dec, 2027", "12-25 12-26 12-27 12-28"},
        {"Sat 2027-12-25\nSunday, Dec. 26, 2027\n27. Dec 2027", "12-25 12-26 12-27"},
        {"*-12-25\nDec 26 Boxing Day\n1 May", "05-01 12-25 12-26+"},
        {"Dec 31..Jan 2", "01-01 01-02 12-31+"},
        {"Feb 29", "+"},
        {"2027-12-24..2027-12-26", "12-24 12-25 12-26"},
        {"2027-02-28 - 2027-03-01 closed\n2027-05-01 to 2027-05-02", "02-28 03-01 05-01 05-02"},
        {"2027-12-24, 2027-12-26 2027-12-28", "12-24 12-26 12-28"},
        {"2027-07-04 4th of July\n2027-05-01 - 1 May\n2027-12-26 2. Weihnachtstag", "05-01 07-04 12-26"},
        {"\xef\xbb\xbf\"Date\",\"Name\"\r\n\"2027-12-25\",\"Christmas\"\r\n2027-12-26;Boxing Day\r\n", "12-25 12-26"},
        {"2027-12-25\r2027-12-26\xc2\xa0\r", "12-25 12-26"},
        {"", ""},
        {",,\n\"\";\"\"\n2027-12-25,\n", "12-25"},
        {"05/01/2027", "!"},
        {"12-25", "!"},
        {"27-12-25", "!"},
        {"25 Dec 27", "!"},
        {"Dec 2027", "!"},
        {"Dec 24-26", "!"},
        {"Dec 24 - 26", "!"},
        {"2027-02-29", "!"},
        {"2027-12-255", "!"},
        {"2027-12-24..26", "!"},
        {"2027-12-24 - 26", "!"},
        {"2027-12-26..2027-12-24", "!"},
        {"Dec 24 - Dec 26, 2027", "!"},
        {"2027-12-24 12:00", "!"},
        {"2027-12-24\nChristmas\n2027-12-26", "12-24 12-26!"},
    };
    unsigned wrong = 0;

    FOREACH_ARRAY(c, cases, ELEMENTSOF(cases)) {
        _cleanup_free_ char *days = listed_days((*c)[0], strlen((*c)[0]));

        if (!streq(days, (*c)[1]) && ++wrong)
            print_error("%s gives %s\n", (*c)[0], days);
    }
    assert_int_equal(wrong, 0);
}

TEST(utf16) {
    static const char text[] = "\xff\xfe"
                               "1\0 \0M\0a\0y\0\r\0\n\0";
    _cleanup_free_ char *days = listed_days(text, sizeof text - 1);

    assert_string_equal(days, "05-01+");
}

static time_t next_start(const char *lines, const char *dates, const char *after) {
    _cleanup_(crontab_freep) Crontab *crontab = parse_user(lines);
    _cleanup_(except_freep) Except *except = except_parse(dates, strlen(dates));
    time_t next;

    return except_next(except, crontab->jobs, utc(after), &next) < 0 ? -1 : next;
}

TEST(dates_are_in_the_zone_of_the_job) {
    assert_int_equal(next_start("CRON_TZ=Asia/Tokyo\n* * * * * work\n", "2027-12-25", "2027-12-24T14:58:30Z"),
                     utc("2027-12-24T14:59:00Z"));
    assert_int_equal(next_start("CRON_TZ=Asia/Tokyo\n* * * * * work\n", "2027-12-25", "2027-12-24T14:59:00Z"),
                     utc("2027-12-25T15:00:00Z"));
    /* That day has no midnight. */
    assert_int_equal(next_start("CRON_TZ=America/Santiago\n0 0 * * * work\n", "2027-09-04", "2027-09-03T12:00:00Z"),
                     utc("2027-09-05T04:00:00Z"));
    assert_int_equal(next_start("* * * * * work\n", "Jan 1..Dec 31", "2027-01-01T00:00:00Z"), -1);
}

static void expect_trouble(const char *root, const char *file, const char *expected) {
    _cleanup_free_ char *text = xasprintf("HOME=/home\nCRON_EXCEPT=%s\n0 6 * * * work\n", file);
    _cleanup_(crontab_freep) Crontab *crontab = parse_user(text);
    _cleanup_(except_freep) Except *except = except_load(crontab->jobs, root);

    assert_non_null(except);
    assert_string_equal(except_trouble(except) ?: "", expected);
    assert_int_equal(except_skips(except, crontab->jobs, utc("2027-12-25T06:00:00Z")), !*expected);
}

TEST(files) {
    _cleanup_(scratch_remove) char *root = scratch_new();
    _cleanup_free_ char *fifo = path_below(root, "/fifo"), *large = xcalloc(EXCEPT_FILE_MAX + 2, 1);

    memset(large, '\n', EXCEPT_FILE_MAX);
    memcpy(large, "Dec 25", strlen("Dec 25")); // NOLINT(bugprone-not-null-terminated-result)
    scratch_put(root, "/home/largest", large);
    large[EXCEPT_FILE_MAX] = '\n';
    scratch_put(root, "/too-large", large);
    scratch_put(root, "/bad", "# Holidays\r\n\r\nsecret\r\nsecret\r\n");
    assert_int_equal(mkfifo(fifo, 0644), 0);

    expect_trouble(root, "~/largest", "");
    expect_trouble(root, "/too-large", "is larger than 256 KiB");
    expect_trouble(root, "/bad", "has no clear date in 2 lines, from line 3 on");
    expect_trouble(root, "/fifo", "is not a regular file");
    expect_trouble(root, "/home", "is not a regular file");
    expect_trouble(root, "/missing", "cannot be read (No such file or directory)");
}

TEST(jobs_without_a_file) {
    _cleanup_(crontab_freep) Crontab *crontab =
        parse_user("@daily a\nCRON_EXCEPT=1\n@daily b\nCRON_EXCEPT=/x\n@reboot c\nCRON_EXCEPT=\n@daily d\n");

    assert_int_equal(crontab->n_jobs, 4);
    FOREACH_ARRAY(job, crontab->jobs, crontab->n_jobs)
        assert_null(except_load(job, NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dates_as_people_type_them),
        cmocka_unit_test(utf16),
        cmocka_unit_test(dates_are_in_the_zone_of_the_job),
        cmocka_unit_test(files),
        cmocka_unit_test(jobs_without_a_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
