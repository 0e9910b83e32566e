/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/strv.h"
#include "crontab/limits.h"
#include "crontab/settings.h"
#include "job-support.h"

#define SET "# crontimer: "
#define JOB "0 3 * * * a\n"
#define OTHER "0 4 * * * b\n"

static Crontab *parse_for(const char *user, bool public, const char *text) {
    ParseContext context = {.source = {.path = "/spool/x", .public = public}, .user = user, .host_zone = zone_utc()};

    return crontab_parse(text, strlen(text), &context);
}

/* Each job as "command[setting,...]", then each error as "!line". */
static void assert_outcome(Crontab *parsed, const char *expected) {
    _cleanup_(crontab_freep) Crontab *crontab = parsed;
    _cleanup_(buffer_done) Buffer out = {};

    buffer_puts(&out, "");
    FOREACH_ARRAY(job, crontab->jobs, crontab->n_jobs) {
        buffer_printf(&out, "%s[", job->command);
        STRV_FOREACH(setting, job->settings)
            buffer_printf(&out, "%s%s", setting > job->settings ? "," : "", *setting);
        buffer_putc(&out, ']');
    }
    FOREACH_ARRAY(diagnostic, crontab->diagnostics, crontab->n_diagnostics)
        buffer_printf(&out, "!%u", diagnostic->line);
    if (!streq(out.data, expected))
        fail_msg("%s gives %s, not %s", crontab->text, out.data, expected);
}

static void assert_refused(const char *user, bool public, const char *setting, const char *message) {
    _cleanup_free_ char *text = text_join(SET, setting, "\n" JOB OTHER, NULL);
    Crontab *crontab = parse_for(user, public, text);
    _cleanup_free_ char *logged =
        crontab->n_diagnostics > 0 ? diagnostic_for_log(crontab->diagnostics, false) : xstrdup("");

    assert_outcome(crontab, "b[]!1");
    assert_contains(logged, message);
    assert_null(strstr(logged, "secret"));
}

TEST(settings_hold_for_the_next_job_alone) {
    assert_outcome(parse_user(SET "Nice=5\n# 3 copies are kept\n\nA=1\n# name: x\n" SET "MemoryMax=1G\n" JOB OTHER),
                   "a[Nice=5,MemoryMax=1G]b[]");
    assert_outcome(parse_user(SET "Nice=5\n0 25 * * * a\n" OTHER), "b[]!2");
    assert_outcome(parse_user(SET "Nice=5\n1A=2\n" JOB), "a[Nice=5]");
    assert_outcome(parse_user(JOB SET "Nice=5\n\n"), "a[]!2");
    assert_outcome(
        parse_as(SET "Nice=-5\n1 5 x a\n#\n" SET "Nice=x\n@monthly 5 y b\n7 5 z c\n", FORMAT_ANACRON, DIALECT_DEBIAN),
        "a[Nice=-5]c[]!4");
}

TEST(settings_may_be_typed_in_many_ways) {
    STRV_FOREACH(text, WORDS("#crontimer:Nice=5\n" JOB, " \t#\tcrontimer:\tNice = 5 \t\n" JOB,
                             SET "Nice=5\r\n0 3 * * * a\r\n", "\xef\xbb\xbf" SET "Nice=5\n" JOB,
                             "#\xc2\xa0"
                             "crontimer:\xc2\xa0Nice=5\n" JOB))
        assert_outcome(parse_user(*text), "a[Nice=5]");
}

TEST(what_is_nearly_a_setting_stops_its_job) {
    STRV_FOREACH(line,
                 WORDS("# Crontimer: Nice=5", "# crontimer Nice=5", "# crontimer : Nice=5", "# cron-timer: Nice=5",
                       "# cron timer: Nice=5", "# crontmier: Nice=5", "# crontimer; Nice=5", "crontimer: Nice=5",
                       "crontimer:Nice=5", SET "Nice 5", SET "Nice: 5", SET "PrivateTmp", SET "[Service] Nice=5",
                       SET "\"Nice=5\"", SET "nice=5", SET "Nice=5 # why", SET "Nice=5 MemoryMax=1G")) {
        _cleanup_free_ char *text = text_join(*line, "\n" JOB OTHER, NULL);

        assert_outcome(parse_user(text), "b[]!1");
    }
    assert_outcome(parse_user("0 3 * * * a " SET "Nice=5\n" OTHER), "b[]!1");
    assert_outcome(parse_user("#" SET "Nice=5\n" JOB OTHER), "b[]!2");

    static const char cut[] = SET "MemoryMax=1\0G\n" JOB;
    assert_outcome(parse_bytes(cut, sizeof cut - 1, FORMAT_USER, DIALECT_DEBIAN), "!1");
}

TEST(remarks_stay_remarks) {
    assert_outcome(parse_user(SET "ignore every-minute # a=b\n" SET "ignore-file x\n" SET
                                  "see https://wiki/?page=cron\n" SET
                                  "User wants this at night\n# crontab: A=1\n# Nice=5\n# " SET "Nice=x\n" JOB),
                   "a[]");
}

TEST(a_job_that_is_commented_out_takes_its_settings_along) {
    assert_outcome(parse_user(SET "Nice=5\n#" JOB), "");
    assert_outcome(parse_user(SET "Nice=5\n#" JOB "\n" OTHER), "b[]");
    assert_outcome(parse_user(SET "Nice=5\n#" JOB "#Ansible: b\n" OTHER), "b[]");
    assert_outcome(parse_user(SET "Nice=5\n# " JOB SET "Nice=6\n" OTHER), "b[Nice=6]");
    assert_outcome(parse_user("#" SET "Nice=5\n#" JOB OTHER), "b[]");
    /* It may be the same job's old line. */
    assert_outcome(parse_user(SET "Nice=5\n#" JOB OTHER), "!3");
}

TEST(root_is_told_what_systemd_would_ignore) {
    assert_refused("root", true, "MemoryMax=1Gb", "500M or 2G");
    assert_refused("root", true, "MemoryMax=", "has no value");
    assert_refused("root", true, "MemroyMax=1G", "Did you mean MemoryMax=?");
    assert_refused("root", true, "MemoryLimit=1G", "Did you mean MemoryMax=?");
    assert_refused("root", true, "CRON_TIMEOUT=1h", "is a variable");
    assert_refused("root", true, "secret=secret", "no such setting");
    assert_refused("root", true, "ExecStart=/bin/secret", "comes from the job's line");
    assert_refused("root", true, "Restart=always", "never end");
    assert_refused("root", true, "Description=secret\\", "backslash");
    assert_refused("root", true, "Description=a\rUser=secret", "invisible");
    STRV_FOREACH(setting, WORDS("SystemCallFilter=~@priviledged", "SystemCallFilter=~mount umont", "After=postgresql",
                                "ReadOnlyPaths=/a etc", "ReadOnlyPaths=/a/../b", "ReadOnlyPaths=/100%", "Nice=010",
                                "CapabilityBoundingSet=~CAP_SYSADMIN", "IPAddressDeny=10.0.0.0/33", "LimitNOFILE=9:8"))
        assert_refused("root", true, *setting, "does not take this value");
}

TEST(private_text_stays_out_of_units) {
    STRV_FOREACH(setting, WORDS("Environment=A=secret", "SetCredential=a:secret", "ExecStopPost=/bin/tell secret")) {
        _cleanup_free_ char *text = text_join(SET, *setting, "\n" JOB, NULL), *job = xasprintf("a[%s]", *setting);

        assert_refused("root", false, *setting, "private crontab");
        assert_outcome(parse_for("root", true, text), job);
    }
}

TEST(a_plain_user_can_only_restrict) {
    STRV_FOREACH(setting,
                 WORDS("User=root", "StandardOutput=file:/etc/secret", "EnvironmentFile=/etc/secret",
                       "OnSuccess=a.service", "ExecStartPre=+/bin/true", "Slice=system.slice", "LimitNOFILE=9",
                       "IPAddressAllow=any", "InaccessiblePaths=/etc/secret", "SystemCallFilter=mount",
                       "ConditionPathExists=/secret", "CPUWeight=101", "Nice=-1", "Nice=0", "MemoryMax=infinity",
                       "TasksMax=100%", "OOMScoreAdjust=-1", "PrivateTmp=no", "CPUSchedulingPolicy=fifo"))
        assert_refused("alice", false, *setting, "only root may");
    assert_refused("alice", false, "IPAddressDeny=", "has no value");
    assert_refused("alice", false, "MemoryMax=%m", "does not take");
    assert_outcome(parse_user(SET "PrivateTmp=yes\n" SET "ProtectSystem=strict\n" JOB),
                   "a[PrivateTmp=yes,NoNewPrivileges=yes,ProtectSystem=strict]");
}

TEST(a_job_has_a_limit_of_settings) {
    _cleanup_(buffer_done) Buffer text = {};

    for (unsigned i = 0; i < JOB_SETTINGS_MAX; i++)
        buffer_puts(&text, SET "Nice=1\n");
    buffer_puts(&text, SET "Nice=1\n" JOB OTHER);
    assert_outcome(parse_user(text.data), "b[]!101");
}

TEST(settings_go_under_their_sections) {
    _cleanup_(crontab_freep) Crontab *crontab =
        parse_for("root", false, SET "Nice=1\n" SET "After=a.service\n" SET "CapabilityBoundingSet=\n" JOB);
    _cleanup_(buffer_done) Buffer text = {};

    settings_put(crontab->jobs, &text);
    assert_string_equal(text.data, "\n[Unit]\nAfter=a.service\n\n[Service]\nNice=1\nCapabilityBoundingSet=\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(settings_hold_for_the_next_job_alone),
        cmocka_unit_test(settings_may_be_typed_in_many_ways),
        cmocka_unit_test(what_is_nearly_a_setting_stops_its_job),
        cmocka_unit_test(remarks_stay_remarks),
        cmocka_unit_test(a_job_that_is_commented_out_takes_its_settings_along),
        cmocka_unit_test(root_is_told_what_systemd_would_ignore),
        cmocka_unit_test(private_text_stays_out_of_units),
        cmocka_unit_test(a_plain_user_can_only_restrict),
        cmocka_unit_test(a_job_has_a_limit_of_settings),
        cmocka_unit_test(settings_go_under_their_sections),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
