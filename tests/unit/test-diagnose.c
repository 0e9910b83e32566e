/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "support.h"

#include "cli/terminal.h"
#include "cli/view.h"
#include "gate/gate.h"
#include "query/diagnosis.h"

/* One job on a machine that booted at `since`. The real gate writes its ledger. */
typedef struct World {
    Crontab *crontab;
    Arming arming;
    Standing standing;
    sd_id128_t boot;
    pid_t pids;
    time_t jump; /* of the wall clock */
} World;

static void world_done(World *world) {
    ledger_done(&world->standing.ledger);
    crontab_free(world->crontab);
}

static Moment moment_at(const World *world, time_t t) {
    return (Moment){t * USEC_PER_SEC, (t - world->jump) * USEC_PER_SEC - world->arming.since.realtime + USEC_PER_SEC};
}

static void boot(World *world, time_t t) {
    world->arming.since = (Moment){t * USEC_PER_SEC, USEC_PER_SEC};
    world->boot.bytes[0]++;
}

static void begin(World *world, const char *crontab, time_t t) {
    *world = (World){.crontab = parse_user(crontab)};
    assert_int_equal(world->crontab->n_jobs, 1);
    world->crontab->jobs->name = "cron-test";
    world->standing = (Standing){.job = world->crontab->jobs, .arming = &world->arming};
    boot(world, t);
}

static Run take_slot(World *world, time_t t) {
    Wake wake = {.now = moment_at(world, t), .boot = world->boot, .cause = CAUSE_TIMER};
    Verdict verdict = gate_decide(world->standing.job, &world->arming, &wake, &world->standing.ledger);

    assert_int_equal(verdict.decision, DECISION_START);
    verdict.run.pid = ++world->pids;
    return verdict.run;
}

static Run start(World *world, time_t t) {
    Run run = take_slot(world, t);

    run.started = t * USEC_PER_SEC;
    run.overlaps = (unsigned)world->standing.ledger.n_open;
    ledger_put_open(&world->standing.ledger, &run);
    return run;
}

static void end(World *world, Run run, time_t t, Result result) {
    run.result = result;
    run.duration = t * USEC_PER_SEC - run.started;
    ledger_end_run(&world->standing.ledger, &run, moment_at(world, t));
}

static void skip_slot(World *world, time_t t, Skip reason) {
    Run run = take_slot(world, t);

    ledger_note_skipped(&world->standing.ledger, (Skipped){run.slot, run.slot, reason});
}

/* `expected` is the kinds of the problems, and then of the notes. */
static void assert_found(const World *world, time_t t, const char *expected) {
    Overview overview = {.zone = zone_utc(), .now = moment_at(world, t), .boot = world->boot};
    json_auto_t *problems = json_array(), *notes = json_array();
    _cleanup_(buffer_done) Buffer kinds = {};
    const json_t *finding;
    size_t i;

    diagnose_job(&(Diagnosis){problems, notes}, &overview, &world->standing);
    assert_int_equal(json_array_extend(problems, notes), 0);
    json_array_foreach(problems, i, finding) buffer_printf(&kinds, "%s%s", i > 0 ? " " : "", get_text(finding, "kind"));
    assert_string_equal(kinds.data ?: "", expected);
}

#define NOON utc("2027-06-01T12:00:00Z")
#define MINUTES(n) (NOON + (n)*SEC_PER_MINUTE)
#define WORLD(crontab) \
    _cleanup_(world_done) World world; \
    begin(&world, crontab, MINUTES(-1))

TEST(a_healthy_year_has_no_findings_and_a_left_out_run_has_one) {
    static const char *const zones[] = {"America/New_York", "Australia/Lord_Howe", "Africa/Cairo"};
    static const char *const schedules[] = {"30 2 * * *", "30 1 * * *",     "0 0 * * *",
                                            "17 * * * *", "*/30 1-2 * * *", "@every 7h"};

    FOREACH_ARRAY(zone, zones, ELEMENTSOF(zones))
        FOREACH_ARRAY(schedule, schedules, ELEMENTSOF(schedules)) {
            _cleanup_free_ char *crontab = xasprintf("CRON_TZ=%s\nRANDOM_DELAY=9\n%s true\n", *zone, *schedule);
            WORLD(crontab);

            for (time_t t = MINUTES(-1); t < NOON + 366 * SEC_PER_DAY;) {
                assert_int_equal(job_next(world.standing.job, t, &t), 0);
                assert_found(&world, t + 59, "");
                assert_found(&world, t + 60, "missed");
                end(&world, start(&world, t), t + 5, RESULT_SUCCESS);
                assert_found(&world, t + 60, "");
            }
        }
}

TEST(downtime_is_no_fault_but_a_slot_after_the_boot_is) {
    WORLD("0 * * * * true\n");

    end(&world, start(&world, NOON), MINUTES(1), RESULT_SUCCESS);
    boot(&world, MINUTES(30));
    assert_found(&world, MINUTES(31), "");
    boot(&world, MINUTES(150));
    assert_found(&world, MINUTES(151), "downtime");
    assert_found(&world, MINUTES(182), "missed");
}

TEST(a_skip_counts_until_the_next_slot) {
    static const struct {
        Skip reason;
        const char *found;
    } cases[] = {
        {SKIP_OVERLAP, "overlapping"}, {SKIP_DEADLINE, "missed"}, {SKIP_STOPPED, "skipped"}, {SKIP_PAUSED, ""}};

    FOREACH_ARRAY(c, cases, ELEMENTSOF(cases)) {
        WORLD("*/15 * * * * true\n");

        skip_slot(&world, NOON, c->reason);
        assert_found(&world, MINUTES(5), c->found);
        (void)start(&world, MINUTES(15));
        assert_found(&world, MINUTES(20), "");
    }
}

TEST(an_overlap_shows_whichever_run_ends_first) {
    WORLD("*/15 * * * * true\n");
    Run first = start(&world, NOON), second = start(&world, MINUTES(15));

    assert_found(&world, MINUTES(16), "overlapping");
    end(&world, second, MINUTES(17), RESULT_SUCCESS);
    assert_found(&world, MINUTES(18), "overlapping");
    end(&world, first, MINUTES(22), RESULT_SUCCESS);
    assert_found(&world, MINUTES(23), "overlapping");
    (void)start(&world, MINUTES(30));
    assert_found(&world, MINUTES(31), "");
}

TEST(a_slot_that_waits_or_replaces_is_an_overlap) {
    WORLD("CRON_OVERLAP=replace\n*/15 * * * * true\n");
    Run first = start(&world, NOON), second = take_slot(&world, MINUTES(15));

    ledger_put_open(&world.standing.ledger, &second);
    assert_found(&world, MINUTES(15) + 1, "overlapping");
    end(&world, first, MINUTES(15) + 2, RESULT_REPLACED);
    world.standing.ledger.open->started = (MINUTES(15) + 2) * USEC_PER_SEC;
    assert_found(&world, MINUTES(17), "overlapping");
}

TEST(a_run_that_outlives_its_timeout_is_stuck) {
    WORLD("CRON_TIMEOUT=5m\n0 * * * * true\n");

    (void)start(&world, NOON);
    assert_found(&world, MINUTES(6), "");
    assert_found(&world, MINUTES(6) + 1, "stuck");
}

TEST(a_hung_run_is_stuck_and_nothing_else) {
    WORLD("CRON_OVERLAP=skip\n0 * * * * true\n");

    end(&world, start(&world, NOON), MINUTES(20), RESULT_SUCCESS);
    (void)start(&world, MINUTES(60));
    skip_slot(&world, MINUTES(120), SKIP_OVERLAP);
    assert_found(&world, MINUTES(140), "overlapping");
    assert_found(&world, MINUTES(141), "stuck");
}

TEST(only_a_good_run_by_hand_clears_a_failure) {
    WORLD("0 * * * * true\n");
    Run by_hand = {.slot = MINUTES(5), .trigger = TRIGGER_MANUAL, .started = MINUTES(5) * USEC_PER_SEC};

    end(&world, start(&world, NOON), MINUTES(1), RESULT_FAILURE);
    end(&world, by_hand, MINUTES(6), RESULT_STOPPED);
    assert_found(&world, MINUTES(7), "failed");
    end(&world, by_hand, MINUTES(8), RESULT_SUCCESS);
    assert_found(&world, MINUTES(9), "");
}

TEST(grace_sets_how_late_is_late) {
    WORLD("CRON_GRACE=5m\n0 * * * * true\n");

    assert_found(&world, MINUTES(4), "");
    end(&world, start(&world, MINUTES(4)), MINUTES(5), RESULT_SUCCESS);
    assert_found(&world, MINUTES(6), "");
    end(&world, start(&world, MINUTES(66)), MINUTES(67), RESULT_SUCCESS);
    assert_found(&world, MINUTES(68), "late");
}

TEST(a_slot_that_comes_round_again_is_doubled) {
    WORLD("0 12 * * * true\n");

    end(&world, start(&world, NOON), MINUTES(1), RESULT_SUCCESS);
    end(&world, start(&world, NOON + SEC_PER_DAY), MINUTES(1) + SEC_PER_DAY, RESULT_SUCCESS);
    boot(&world, MINUTES(-10));
    end(&world, start(&world, NOON), MINUTES(1), RESULT_SUCCESS);
    assert_found(&world, MINUTES(2), "doubled");
}

TEST(time_that_the_clock_jumped_over_is_no_fault) {
    WORLD("*/15 * * * * true\n");

    (void)start(&world, NOON);
    world.jump = SEC_PER_DAY;
    assert_found(&world, MINUTES(5) + SEC_PER_DAY, "");
    assert_found(&world, MINUTES(16) + SEC_PER_DAY, "missed");
}

TEST(a_job_that_follows_its_last_run_can_be_missed) {
    WORLD("@300 true\n");

    end(&world, start(&world, MINUTES(4)), MINUTES(10), RESULT_SUCCESS);
    assert_found(&world, MINUTES(15), "");
    assert_found(&world, MINUTES(16), "missed");
}

TEST(a_boot_job_is_missed_while_its_start_is_pending) {
    WORLD("@reboot true\n");

    assert_found(&world, MINUTES(5), "");
    world.standing.start_pending = true;
    assert_found(&world, MINUTES(0) - 1, "");
    assert_found(&world, MINUTES(0), "missed");

    world.standing.ledger = (Ledger){.boot = world.boot, .taken = 1};
    assert_found(&world, MINUTES(5), "");
    boot(&world, MINUTES(10));
    assert_found(&world, MINUTES(11), "missed");
}

TEST(an_anacrontab_job_is_missed_after_its_time_on_a_due_day) {
    WORLD("30 12 * * * true\n");
    Schedule *schedule = &world.crontab->jobs->schedule;

    schedule->class = SCHEDULE_PERIODIC;
    schedule->period_days = 1;
    schedule->due_day = NOON / SEC_PER_DAY;
    assert_found(&world, MINUTES(30), "");
    assert_found(&world, MINUTES(31), "missed");
    schedule->due_day++;
    assert_found(&world, MINUTES(31), "");
}

TEST(a_character_that_is_split_between_packets_is_held_back) {
    static const char text[] = "aé日😀";
    static const size_t held[] = {0, 0, 1, 0, 1, 2, 0, 1, 2, 3, 0};

    for (size_t n = 0; n < sizeof text; n++)
        assert_int_equal(utf8_unfinished(text, n), held[n]);
}

TEST(a_false_condition_is_a_note_and_a_failed_dependency_a_problem) {
    WORLD("0 * * * * true\n");

    skip_slot(&world, MINUTES(0), SKIP_CONDITION);
    assert_found(&world, MINUTES(5), "skipped");
    skip_slot(&world, MINUTES(60), SKIP_DEPENDENCY);
    assert_found(&world, MINUTES(65), "missed");
    end(&world, start(&world, MINUTES(120)), MINUTES(121), RESULT_OOM);
    assert_found(&world, MINUTES(125), "failed");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_false_condition_is_a_note_and_a_failed_dependency_a_problem),
        cmocka_unit_test(a_healthy_year_has_no_findings_and_a_left_out_run_has_one),
        cmocka_unit_test(downtime_is_no_fault_but_a_slot_after_the_boot_is),
        cmocka_unit_test(a_skip_counts_until_the_next_slot),
        cmocka_unit_test(an_overlap_shows_whichever_run_ends_first),
        cmocka_unit_test(a_slot_that_waits_or_replaces_is_an_overlap),
        cmocka_unit_test(a_run_that_outlives_its_timeout_is_stuck),
        cmocka_unit_test(a_hung_run_is_stuck_and_nothing_else),
        cmocka_unit_test(only_a_good_run_by_hand_clears_a_failure),
        cmocka_unit_test(grace_sets_how_late_is_late),
        cmocka_unit_test(a_slot_that_comes_round_again_is_doubled),
        cmocka_unit_test(time_that_the_clock_jumped_over_is_no_fault),
        cmocka_unit_test(a_job_that_follows_its_last_run_can_be_missed),
        cmocka_unit_test(a_boot_job_is_missed_while_its_start_is_pending),
        cmocka_unit_test(an_anacrontab_job_is_missed_after_its_time_on_a_due_day),
        cmocka_unit_test(a_character_that_is_split_between_packets_is_held_back),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
