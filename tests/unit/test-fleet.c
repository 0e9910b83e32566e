/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>

#include "crontab/names.h"
#include "ipc/claim.h"
#include "job-support.h"
#include "query/fleet.h"

#define FLEET "CRON_FLEET=postgresql://cron:secret@db/ops\n"
#define NAMED "# name: billing\n0 2 * * * bill\n"

static void expect_jobs(const char *text, size_t jobs, size_t errors) {
    _cleanup_(crontab_freep) Crontab *crontab = parse_user(text);
    _cleanup_(map_done) Map taken = {};

    names_assign(crontab, &taken);
    if (crontab->n_jobs != jobs || crontab_count_errors(crontab) != errors)
        fail_msg("%zu jobs and %zu errors in:\n%s", crontab->n_jobs, crontab_count_errors(crontab), text);
    FOREACH_ARRAY(job, crontab->jobs, crontab->n_jobs)
        assert_ptr_equal(map_get(&taken, job->name), job);
    FOREACH_ARRAY(diagnostic, crontab->diagnostics, crontab->n_diagnostics)
        assert_null(strstr(diagnostic->cause, "secret"));
}

TEST(jobs_that_a_fleet_can_share) {
    expect_jobs(FLEET NAMED, 1, 0);
    expect_jobs("CRON_FLEET = \"host=db dbname=ops\"\nRANDOM_DELAY=5\n" NAMED "# name: b\n@every 90s b\n", 2, 0);
    expect_jobs(FLEET "CRON_FLEET=\"\"\n@reboot a\n", 1, 0);
    expect_jobs("CRON_FLEET_SIZE=\"3\n@reboot a\n", 1, 1);
}

TEST(jobs_that_would_run_on_every_host) {
    expect_jobs(FLEET "0 2 * * * bill\n", 0, 1);
    expect_jobs(FLEET "# name: a\n@reboot a\n# name: b\n@300 b\n# name: c\n0~30 2 * * * c\n", 0, 3);
    expect_jobs(FLEET NAMED NAMED "# name: other\n@daily other\n", 1, 2);
}

TEST(no_job_runs_under_a_mistyped_variable) {
    static const char *const lines[] = {
        "CRON_FLEET=secret",
        "CRON_FLEET=mysql://cron:secret@db/ops",
        "CRON_FLEET=$DATABASE_URL",
        "CRON_FLEET=postgresql://cron:secret@db/ops # all hosts",
        "CRON_FLEET=\"postgresql://cron:secret@db/ops",
        "export CRON_FLEET=postgresql://cron:secret@db/ops",
        "CRON_FLEET: postgresql://cron:secret@db/ops",
        "CRON_FLEET postgresql://cron:secret@db/ops",
    };

    FOREACH_ARRAY(line, lines, ELEMENTSOF(lines)) {
        _cleanup_free_ char *text = xasprintf("@daily before\n%s\n" NAMED "CRON_FLEET=\n@daily after\n", *line);

        expect_jobs(text, 2, 1);
    }
}

TEST(news_comes_through_as_it_was_sent) {
    const ClaimNews sent = {CLAIM_WON,          .fence = 7,  .last_success = 60,
                            .earlier_tries = 1, .until = 99, .trouble = {1, 2, 3, 4, 5}};
    _cleanup_(buffer_done) Buffer line = {};
    ClaimNews news;

    claim_news_format(&sent, &line);
    line.data[line.size - 1] = '\0';
    assert_int_equal(claim_news_parse(line.data, &news), 0);
    assert_true(news.step == CLAIM_WON && news.fence == 7 && news.last_success == 60 && news.earlier_tries == 1 &&
                news.until == 99 && news.result == RESULT_INTERRUPTED);
    assert_memory_equal(&news.trouble, &sent.trouble, sizeof news.trouble);

    assert_int_equal(claim_news_parse((char[]){"skip elsewhere a\033[2J"}, &news), 0);
    assert_string_equal(news.detail, "a\\x1b[2J");
}

TEST(nonsense_is_no_news) {
    static const char *const lines[] = {"",          "won",         "won 1 2 3", "won -1 0 0 0", "won 1 0 9999 0",
                                        "skip none", "skip soon x", "end 0",     "end 0 success"};

    FOREACH_ARRAY(line, lines, ELEMENTSOF(lines)) {
        _cleanup_free_ char *copy = xstrdup(*line);

        assert_int_equal(claim_news_parse(copy, &(ClaimNews){}), -EBADMSG);
    }
}

static json_t *host(const char *name, const char *seen, const char *due, const char *digest, int ahead) {
    return json_pack("{s:s, s:s, s:s, s:s, s:s, s:I}", "host", name, "seen", seen, "due", due, "digest", digest,
                     "schedule", digest, "ahead_usec", (json_int_t)ahead * USEC_PER_SEC);
}

#define DAY(n) "2027-06-0" #n "T02:00:00Z"

/* Beside a host that asked on the 2nd, and at 02:10 on that day. */
static void expect_problem(json_t *other, const char *kind) {
    _cleanup_(json_decrefp) json_t *job = json_pack("{s:s, s:s, s:[o, o]}", "job", "cron-a", "seen", DAY(2), "hosts",
                                                    host("a", DAY(2), DAY(3), "x", 0), other);
    _cleanup_(json_decrefp) json_t *problems = json_array(), *notes = json_array();

    diagnose_fleet_job(&(Diagnosis){problems, notes}, job, utc("2027-06-02T02:10:00Z"), zone_utc());
    assert_int_equal(json_array_size(problems), *kind != '\0');
    assert_string_equal(get_text(json_array_get(problems, 0), "kind"), kind);
}

TEST(hosts_that_stand_out) {
    expect_problem(host("b", DAY(2), DAY(3), "x", 30), "");
    expect_problem(host("b", DAY(1), DAY(2), "x", 0), "silent");
    expect_problem(host("b", DAY(1), DAY(2), "y", 0), "silent");
    expect_problem(host("b", DAY(2), DAY(3), "y", 0), "disagreeing");
    expect_problem(host("b", DAY(1), DAY(2), "x", -900), "disagreeing");
    expect_problem(host("b", "2027-05-20T02:00:00Z", "2027-05-21T02:00:00Z", "y", 0), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(jobs_that_a_fleet_can_share),
        cmocka_unit_test(jobs_that_would_run_on_every_host),
        cmocka_unit_test(no_job_runs_under_a_mistyped_variable),
        cmocka_unit_test(news_comes_through_as_it_was_sent),
        cmocka_unit_test(nonsense_is_no_news),
        cmocka_unit_test(hosts_that_stand_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
