/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "crontab/periodic.h"
#include "job-support.h"

TEST(only_a_stand_in_for_anacron_is_dropped) {
    static const struct {
        const char *line;
        bool dropped;
    } cases[] = {
        {"root test -x /usr/sbin/anacron || { cd / && run-parts --report /etc/cron.daily; }", true},
        {"root test -x /usr/sbin/anacron || ( cd / && run-parts --report /etc/cron.daily )", true},
        {"root [ ! -f /etc/cron.hourly/0anacron ] && run-parts /etc/cron.daily", true},
        {"root run-parts /etc/cron.daily/", true},
        {"root test -x /usr/sbin/anacron || run-parts /srv/jobs", true},
        {"root [ ! -x /usr/sbin/anacron ] && backup --all", true},
        {"root run-parts /srv/jobs", false},
        {"root backup --all", false},
        {"root test -x /usr/sbin/anacron || backup --all --twice", false},
        {"root run-parts /etc/cron.weekly", false},
        {"root run-parts /etc/cron.daily && report", false},
        {"root ls /etc/cron.daily", false},
        {"alice run-parts /etc/cron.daily", false},
    };
    _cleanup_(crontab_freep) Crontab *anacrontab =
        parse_as("1 5 a nice run-parts /etc/cron.daily\n1 5 b run-parts /srv/jobs\n1 5 c backup --all\n",
                 FORMAT_ANACRON, DIALECT_DEBIAN);

    FOREACH_ARRAY(c, cases, ELEMENTSOF(cases)) {
        _cleanup_free_ char *text = xasprintf("@daily %s\n@daily root other\n", c->line);
        _cleanup_(crontab_freep) Crontab *crontab = parse_as(text, FORMAT_SYSTEM, DIALECT_DEBIAN);

        periodic_drop_doubles((Crontab *[]){crontab, anacrontab}, 2);
        if (crontab->n_jobs != (c->dropped ? 1U : 2U))
            fail_msg("wrong about \"%s\"", c->line);
        assert_string_equal(crontab->jobs[crontab->n_jobs - 1].command, "other");
    }
    assert_int_equal(anacrontab->n_jobs, 3);
}

TEST(a_directory_that_nobody_runs_gets_a_job) {
    static const struct {
        const char *text;
        Format format;
        bool covered;
    } cases[] = {
        {"", FORMAT_SYSTEM, true},
        {"# See also /etc/cron.yearly.\n", FORMAT_SYSTEM, true},
        {"# Moved here from /etc/cron.yearly\n", FORMAT_SYSTEM, true},
        {"@daily root /etc/cron.yearly/script\n", FORMAT_SYSTEM, true},
        {"@daily root run-parts /etc/cron.yearly-old\n", FORMAT_SYSTEM, true},
        {"@daily run-parts /etc/cron.yearly\n", FORMAT_USER, true},
        {"@yearly root run-parts /etc/cron.yearly\n", FORMAT_SYSTEM, false},
        {"#@yearly root run-parts /etc/cron.yearly\n", FORMAT_SYSTEM, false},
        {"@yearly root for f in /etc/cron.yearly/*; do $f; done\n", FORMAT_SYSTEM, false},
        {"*/15 * * * * root /usr/lib/cron/run-crons\n", FORMAT_SYSTEM, false},
        {"@yearly 0 a run-parts /etc/cron.yearly\n", FORMAT_ANACRON, false},
    };
    const bool only_yearly[ELEMENTSOF(periodic_directories)] = {[4] = true};
    ParseContext context = {.source = {PERIODIC_SOURCE, FORMAT_SYSTEM, DIALECT_DEBIAN}, .host_zone = zone_utc()};

    FOREACH_ARRAY(c, cases, ELEMENTSOF(cases)) {
        _cleanup_(crontab_freep) Crontab *crontab = parse_as(c->text, c->format, DIALECT_DEBIAN),
                                         *rest = periodic_cover_rest(&crontab, 1, only_yearly, &context);

        if (!!rest != c->covered)
            fail_msg("wrong about \"%s\"", c->text);
        if (rest) {
            assert_int_equal(rest->n_jobs, 1);
            assert_string_equal(rest->jobs->command, "cd / && run-parts --report /etc/cron.yearly");
            assert_true(rest->jobs->options.persistent);
        }
    }
}

TEST(a_refused_line_of_the_anacrontab_gets_no_stand_in) {
    _cleanup_(crontab_freep) Crontab *anacrontab = parse_as(
        "# crontimer: ProtectSytem=strict\n1 5 a run-parts /etc/cron.daily\n#7 5 b run-parts /etc/cron.weekly\n",
        FORMAT_ANACRON, DIALECT_DEBIAN);
    _cleanup_(crontab_freep) Crontab *crontab =
        parse_as("@daily root run-parts /etc/cron.daily\n@weekly root run-parts /etc/cron.weekly\n", FORMAT_SYSTEM,
                 DIALECT_DEBIAN);

    periodic_drop_doubles((Crontab *[]){crontab, anacrontab}, 2);
    assert_int_equal(anacrontab->n_jobs, 0);
    assert_int_equal(crontab->n_jobs, 1);
    assert_contains(crontab->jobs->command, "weekly");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_stand_in_for_anacron_is_dropped),
        cmocka_unit_test(a_directory_that_nobody_runs_gets_a_job),
        cmocka_unit_test(a_refused_line_of_the_anacrontab_gets_no_stand_in),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
