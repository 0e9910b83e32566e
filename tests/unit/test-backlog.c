/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gate/backlog.h"
#include "gate/gate.h"
#include "job-support.h"

#define JOB(text) \
    _cleanup_(crontab_freep) Crontab *crontab = parse_as(text, FORMAT_USER, DIALECT_DEBIAN); \
    _cleanup_(ledger_done) Ledger ledger = {}; \
    const Job *job = crontab->jobs

#define NOON utc("2027-06-01T12:00:00Z")
#define HOURS(n) (NOON + (n)*SEC_PER_HOUR)

/* Returns the slot, or 0. */
static time_t take(const Job *job, Ledger *ledger, time_t now) {
    Run run;

    return backlog_take(job, ledger, /* except= */ NULL, now * USEC_PER_SEC, &run) ? run.slot : 0;
}

static void begin_backfill(Ledger *ledger, time_t from, time_t to) {
    ledger->backfill = (Backfill){.state = BACKFILL_GOING, .range = {from - 1, to}, .reached = from - 1, .parallel = 1};
}

TEST(owed_slots_come_oldest_first_and_once) {
    JOB("PERSISTENT=all\n0 * * * * true\n");

    assert_int_equal(backlog_owe(job, &ledger, (Skipped){HOURS(0), HOURS(1), SKIP_DOWNTIME}).reason, SKIP_NONE);
    assert_int_equal(backlog_owe(job, &ledger, (Skipped){HOURS(2), HOURS(2), SKIP_MISSED}).reason, SKIP_NONE);
    assert_int_equal(ledger.n_owed, 1);
    /* The slot in between ran on time. */
    assert_int_equal(backlog_owe(job, &ledger, (Skipped){HOURS(4), HOURS(4), SKIP_DOWNTIME}).reason, SKIP_NONE);

    for (int hour = 0; hour <= 4; hour += hour == 2 ? 2 : 1)
        assert_int_equal(take(job, &ledger, HOURS(5)), HOURS(hour));
    assert_int_equal(take(job, &ledger, HOURS(5)), 0);
    assert_true(backlog_is_empty(&ledger));
}

TEST(the_limit_and_the_deadline_drop_the_oldest) {
    JOB("PERSISTENT=all\nCRON_DEADLINE=150m\n0 * * * * true\n");
    Skipped dropped = backlog_owe(job, &ledger, (Skipped){HOURS(-1004), HOURS(0), SKIP_DOWNTIME});

    assert_true(dropped.first == HOURS(-1004) && dropped.last == HOURS(-1000) && dropped.reason == SKIP_DOWNTIME);
    dropped = backlog_give_up(job, &ledger, SKIP_NONE, HOURS(0));
    assert_true(dropped.first == HOURS(-999) && dropped.last == HOURS(-3) && dropped.reason == SKIP_DEADLINE);
    assert_int_equal(backlog_give_up(job, &ledger, SKIP_NONE, HOURS(0)).reason, SKIP_NONE);
    assert_int_equal(take(job, &ledger, HOURS(0)), HOURS(-2));
}

TEST(a_pause_drops_what_is_owed_and_cancels_an_earlier_backfill) {
    JOB("PERSISTENT=all\n0 * * * * true\n");

    (void)backlog_owe(job, &ledger, (Skipped){HOURS(-3), HOURS(0), SKIP_DOWNTIME});
    begin_backfill(&ledger, HOURS(-9), HOURS(-5));
    Skipped dropped = backlog_give_up(job, &ledger, SKIP_PAUSED, HOURS(0));
    assert_true(dropped.first == HOURS(-3) && dropped.last == HOURS(0) && dropped.reason == SKIP_PAUSED);
    assert_int_equal(take(job, &ledger, HOURS(0)), 0);
    assert_int_equal(ledger.backfill.state, BACKFILL_CANCELLED);
}

TEST(a_backfill_leaves_out_what_succeeded_or_is_running) {
    JOB("0 * * * * true\n");

    ledger_note_success(&ledger, (Window){HOURS(0), HOURS(1)}, HOURS(9));
    ledger_put_open(&ledger, &(Run){.slot = HOURS(3), .pid = 7, .started = 1});
    begin_backfill(&ledger, HOURS(0), HOURS(3));
    assert_int_equal(take(job, &ledger, HOURS(9)), HOURS(0));
    assert_int_equal(take(job, &ledger, HOURS(9)), HOURS(2));
    assert_int_equal(take(job, &ledger, HOURS(9)), 0);
    assert_int_equal(ledger.backfill.state, BACKFILL_DONE);
}

TEST(room_follows_the_overlap_policy) {
    JOB("0 * * * * true\nCRON_OVERLAP=skip\n0 * * * * false\n");

    begin_backfill(&ledger, HOURS(0), HOURS(9));
    ledger.backfill.parallel = 2;
    ledger_put_open(&ledger, &(Run){.trigger = TRIGGER_TIMER, .pid = 1});
    assert_false(backlog_has_room(job + 1, &ledger, NULL));
    ledger_put_open(&ledger, &(Run){.trigger = TRIGGER_BACKFILL, .pid = 2});
    assert_true(backlog_has_room(job, &ledger, NULL));
    assert_false(backlog_has_room(job, &ledger, &(Run){.trigger = TRIGGER_BACKFILL}));
}

TEST(an_old_slot_does_not_hide_the_newest_result) {
    _cleanup_(ledger_done) Ledger ledger = {.watermark = HOURS(5)};

    ledger_end_run(&ledger, &(Run){.slot = HOURS(5), .result = RESULT_FAILURE}, (Moment){});
    ledger_end_run(&ledger, &(Run){.slot = HOURS(1), .trigger = TRIGGER_BACKFILL, .result = RESULT_SUCCESS},
                   (Moment){});
    assert_int_equal(ledger.last.result, RESULT_FAILURE);
    ledger_end_run(&ledger, &(Run){.slot = HOURS(5), .trigger = TRIGGER_BACKFILL, .result = RESULT_SUCCESS},
                   (Moment){});
    assert_int_equal(ledger.last.result, RESULT_SUCCESS);
}

TEST(ten_thousand_slots_leave_a_ledger_of_one_window) {
    JOB("CRON_TZ=Europe/Berlin\n30 2 * * * true\n");
    unsigned n = 0;

    begin_backfill(&ledger, NOON - 10000 * SEC_PER_DAY, NOON);
    for (time_t slot; (slot = take(job, &ledger, NOON)) != 0; n++)
        ledger_note_success(&ledger, (Window){gate_window_start(job, &ledger, slot), slot}, NOON);
    assert_int_equal(n, 10000);
    assert_int_equal(ledger.n_successes, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(owed_slots_come_oldest_first_and_once),
        cmocka_unit_test(the_limit_and_the_deadline_drop_the_oldest),
        cmocka_unit_test(a_pause_drops_what_is_owed_and_cancels_an_earlier_backfill),
        cmocka_unit_test(a_backfill_leaves_out_what_succeeded_or_is_running),
        cmocka_unit_test(room_follows_the_overlap_policy),
        cmocka_unit_test(an_old_slot_does_not_hide_the_newest_result),
        cmocka_unit_test(ten_thousand_slots_leave_a_ledger_of_one_window),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
