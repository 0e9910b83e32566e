/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/buffer.h"
#include "base/strv.h"
#include "crontab/limits.h"
#include "support.h"

TEST(a_bad_line_has_a_place_and_costs_only_itself) {
    static const struct {
        const char *line;
        unsigned column;
        const char *cause;
    } cases[] = {
        {"0 25 * * * root x", 3, "hour 25 is outside 0-23"},
        {"  0 1,,3 * * * root x", 7, "empty item"},
        {"0 1 * * root x", 9, "day of week root"},
        {"0 22-2 * * * root x", 3, "runs backwards"},
        {"0 0 31 2,4 * root x", 5, "does not exist"},
        {"0 0 * * * /bin/x arg", 11, "user column is missing"},
        {"0 0 * * * * root x", 11, "sixth time field"},
        {"0 0 * * *", 10, "missing"},
        {"@dayly root x", 1, "not a known schedule"},
        {"@every 5 root x", 8, "not a period"},
        {"export A=b", 1, "export"},
        {"A=\"b", 3, "not closed"},
        {"A=\"b\" # c", 7, "after the closing quote"},
        {"CRON_OVERLAP=never", 14, "CRON_OVERLAP"},
        {"CRON_SUCCESS=1,256", 14, "CRON_SUCCESS"},
        {"START_HOURS_RANGE=3", 19, "START_HOURS_RANGE"},
        {"START_HOURS_RANGE=22-3", 19, "START_HOURS_RANGE"},
        {"0 9\xe2\x80\x93"
         "17 * * * root x",
         3, "hour"},
    };

    FOREACH_ARRAY(c, cases, ELEMENTSOF(cases)) {
        _cleanup_free_ char *text = xasprintf("1 * * * * root a\n%s\n2 * * * * root b\n", c->line);
        _cleanup_(crontab_freep) Crontab *crontab = parse_bytes(text, strlen(text), FORMAT_SYSTEM, DIALECT_CRONIE);

        assert_int_equal(crontab->n_jobs, 2);
        assert_int_equal(crontab->n_diagnostics, 1);
        assert_int_equal(crontab->diagnostics->line, 2);
        assert_int_equal(diagnostic_column(crontab->diagnostics), c->column);
        assert_non_null(strstr(crontab->diagnostics->cause, c->cause));
        assert_true(strlen(crontab->diagnostics->fix) > 10);
    }
}

TEST(a_missing_field_is_named) {
    _cleanup_(crontab_freep) Crontab *crontab = parse_user("* * * * echo hi\n");

    assert_int_equal(crontab->n_diagnostics, 1);
    assert_non_null(strstr(crontab->diagnostics->fix, "one of the five time fields is missing"));
}

TEST(a_continued_line_and_broken_utf16_are_named) {
    _cleanup_(crontab_freep) Crontab *continued = parse_user("@daily tar cf x \\\n  /srv\n");
    _cleanup_(crontab_freep) Crontab *cut = parse_bytes("\xff\xfe@", 3, FORMAT_USER, DIALECT_DEBIAN);

    assert_int_equal(continued->n_diagnostics, 1);
    assert_non_null(strstr(continued->diagnostics->fix, "a backslash does not continue"));
    assert_int_equal(cut->n_diagnostics, 1);
    assert_non_null(strstr(cut->diagnostics->cause, "UTF-16"));
}

TEST(variables_by_dialect) {
    static const char *const cases[][3] = {
        {"A = b c  ", "b c", "b c"},
        {"A=", "", ""},
        {"'A'=\"$x ~ #y\"", "$x ~ #y", "$x ~ #y"},
        {"A=\" q \"", " q", " q "},
        {"A=\"'z'\"", "z", "'z'"},
        {"\tA=b=c", "b=c", "b=c"},
    };

    FOREACH_ARRAY(c, cases, ELEMENTSOF(cases))
        for (Dialect dialect = DIALECT_DEBIAN; dialect <= DIALECT_CRONIE; dialect++) {
            _cleanup_(crontab_freep) Crontab *crontab = parse_bytes((*c)[0], strlen((*c)[0]), FORMAT_USER, dialect);

            assert_string_equal(env_get(crontab->variables, "A"), (*c)[1 + dialect]);
        }
}

TEST(variables_hold_for_the_lines_below) {
    _cleanup_(crontab_freep) Crontab *crontab =
        parse_user("@daily a\nA=1\nCRON_TIMEOUT=5m\n@daily b\nA=2\nCRON_TIMEOUT=\n@daily c\n");

    assert_null(env_get(crontab->jobs[0].variables, "A"));
    assert_string_equal(env_get(crontab->jobs[1].variables, "A"), "1");
    assert_int_equal(crontab->jobs[1].options.timeout, 300);
    assert_string_equal(env_get(crontab->jobs[2].variables, "A"), "2");
    assert_int_equal(crontab->jobs[2].options.timeout, 0);
}

TEST(a_common_word_may_be_the_crontabs_own_variable) {
    _cleanup_(crontab_freep) Crontab *crontab = parse_user("BATCH=nightly\nDELAY=5s\n@daily a\n");

    assert_int_equal(crontab->n_diagnostics, 0);
    assert_false(crontab->jobs->options.batch);
    assert_string_equal(env_get(crontab->jobs->variables, "DELAY"), "5s");
}

TEST(persistent_auto_means_nicknames) {
    _cleanup_(crontab_freep) Crontab *crontab = parse_user("PERSISTENT=auto\n@daily a\n0 0 * * * b\n");

    assert_true(crontab->jobs[0].options.persistent);
    assert_false(crontab->jobs[1].options.persistent);
}

TEST(mail_settings_can_go_back_to_the_inherited_ones) {
    static const char text[] = "CRON_MAIL_SUCCESS=never\n@daily a\nCRON_MAIL_SUCCESS=inherit\n@daily b\n";
    ParseContext context = {.source.path = "x",
                            .host_zone = zone_utc(),
                            .inherited = (char *[]){(char[]){"CRON_MAIL_SUCCESS=always"}, NULL}};
    _cleanup_(crontab_freep) Crontab *crontab = crontab_parse(text, strlen(text), &context);

    assert_int_equal(crontab->jobs[0].options.mail, MAIL_FAILURES);
    assert_int_equal(crontab->jobs[1].options.mail, MAIL_ALWAYS);
}

TEST(jobs_under_an_unknown_zone_are_not_scheduled) {
    _cleanup_(crontab_freep) Crontab *crontab = parse_user("CRON_TZ=Europe/Atlantis\n@daily a\nCRON_TZ=\n@daily b\n");

    assert_int_equal(crontab_count_errors(crontab), 1);
    assert_int_equal(crontab->n_jobs, 1);
    assert_string_equal(crontab->jobs->command, "b");
}

TEST(files_as_people_save_them) {
#define SAVED(text) \
    { text, sizeof(text) - 1 }
    static const struct {
        const char *data;
        size_t size;
    } files[] = {
        SAVED("A=b\n@daily x y\n"),
        SAVED("A=b\n@daily x y"),
        SAVED("A=b\r\n@daily x y\r\n"),
        SAVED("A=b\r@daily x y\r"),
        SAVED("\xef\xbb\xbf"
              "A=b\n@Daily x y\n"),
        SAVED("A=b\n\xef\xbb\xbf"
              "0\xc2\xa0"
              "0 * * *\xc2\xa0x y\n"),
        SAVED("  # caf\xe9 \0\n\t\n A=b\n\t00\t00  *  * *\tx y\n"),
        SAVED("\xff\xfe"
              "A\0=\0b\0\r\0\n\0@\0d\0a\0i\0l\0y\0 \0x\0 \0y\0"),
    };
    _cleanup_(crontab_freep) Crontab *clean = parse_user(files->data);

    FOREACH_ARRAY(file, files, ELEMENTSOF(files)) {
        _cleanup_(crontab_freep) Crontab *crontab = parse_bytes(file->data, file->size, FORMAT_USER, DIALECT_DEBIAN);

        assert_int_equal(crontab->n_diagnostics, 0);
        assert_int_equal(crontab->n_jobs, 1);
        assert_string_equal(crontab->jobs->command, "x y");
        assert_int_equal(strv_length(crontab->jobs->variables), 1);
        assert_string_equal(*crontab->jobs->variables, *clean->jobs->variables);
        assert_true(schedule_equal(&crontab->jobs->schedule, &clean->jobs->schedule));
    }
}

static void assert_limit(Format format, const char *pattern, unsigned lines, size_t jobs, const char *cause) {
    _cleanup_(buffer_done) Buffer text = {};

    for (unsigned i = 0; i < lines; i++)
        buffer_printf(&text, pattern, i % 60, i / 60 % 24);

    _cleanup_(crontab_freep) Crontab *crontab = parse_bytes(text.data, text.size, format, DIALECT_DEBIAN);
    assert_int_equal(crontab->n_jobs, jobs);
    assert_true(crontab->n_diagnostics > 0);
    assert_non_null(strstr(crontab->diagnostics[crontab->n_diagnostics - 1].cause, cause));
}

TEST(limits_refuse_clearly) {
    assert_limit(FORMAT_SYSTEM, "%u %u * * * root x\n", CRONTAB_JOBS_MAX + 5, CRONTAB_JOBS_MAX, "more than 10000 jobs");
    assert_limit(FORMAT_USER, "%u %u * * * x\n", USER_JOBS_MAX + 1, USER_JOBS_MAX, "more than 1000 jobs");
    assert_limit(FORMAT_USER, "* * * * * x %u %u\n", 700, USER_FIRINGS_PER_MINUTE_MAX, "starts in one minute");
    assert_limit(FORMAT_USER, "@every 1s x %u %u\n", 11, 10, "starts in one minute");
    assert_limit(FORMAT_USER, "V%u_%u=1\n", CRONTAB_VARIABLES_MAX + 1, 0, "more than 1000 variables");
    assert_limit(FORMAT_USER, "V=%u_%u\n", USER_LINES_MAX + 1, 0, "more than 10000 lines");
    assert_limit(FORMAT_USER, "V%u=%0100000u\n", 3, 0, "bytes of variables");
    assert_limit(FORMAT_USER, "@daily %u %0130000u\n", 1, 0, "longer than");
    assert_limit(FORMAT_USER, "#%u %01000000u\n", 5, 0, "larger than");
    assert_limit(FORMAT_USER, "bad %u %u\n", 5000, 0, "more problems");
}

TEST(the_log_does_not_quote_a_private_file) {
    _cleanup_(crontab_freep) Crontab *crontab = parse_user("hunter2 * * * * x\n");
    _cleanup_free_ char *private = diagnostic_for_log(crontab->diagnostics, /* public= */ false);
    _cleanup_free_ char *public = diagnostic_for_log(crontab->diagnostics, /* public= */ true);

    assert_non_null(strstr(private, "/spool/alice:1:1: bad minute"));
    assert_null(strstr(private, "hunter2"));
    assert_non_null(strstr(public, "hunter2"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_line_has_a_place_and_costs_only_itself),
        cmocka_unit_test(a_missing_field_is_named),
        cmocka_unit_test(a_continued_line_and_broken_utf16_are_named),
        cmocka_unit_test(variables_by_dialect),
        cmocka_unit_test(variables_hold_for_the_lines_below),
        cmocka_unit_test(a_common_word_may_be_the_crontabs_own_variable),
        cmocka_unit_test(persistent_auto_means_nicknames),
        cmocka_unit_test(mail_settings_can_go_back_to_the_inherited_ones),
        cmocka_unit_test(jobs_under_an_unknown_zone_are_not_scheduled),
        cmocka_unit_test(files_as_people_save_them),
        cmocka_unit_test(limits_refuse_clearly),
        cmocka_unit_test(the_log_does_not_quote_a_private_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
