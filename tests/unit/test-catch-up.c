/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* PERSISTENT=all under a clock that is set: the gate and the backlog together. */

#include "gate/backlog.h"
#include "machine.h"

#define MINUTES(n) (utc("2027-06-01T12:00:00Z") + (n)*SEC_PER_MINUTE)

static Machine machine_after_noon(void) {
    Machine m = {};

    machine_boot(&m, MINUTES(-1));
    machine_edit(&m, "PERSISTENT=all\n*/10 * * * *");
    machine_wait_until(&m, MINUTES(0));
    assert_int_equal(machine_wake(&m, CAUSE_TIMER, 0).decision, DECISION_START);
    return m;
}

static void put_run(Buffer *out, const Run *run) {
    buffer_printf(out, "%s%i", out->size > 0 ? " " : "", (int)((run->slot - MINUTES(0)) / SEC_PER_MINUTE));
    if (run->round > 0)
        buffer_printf(out, "+%u", run->round);
}

/* One wake, and then up to `n_past` slots of the backlog. Slots are written as minutes from noon. None succeeds. */
static void expect(Machine *m, Cause cause, unsigned n_past, const char *expected) {
    _cleanup_(buffer_done) Buffer out = {};
    Verdict verdict = machine_wake(m, cause, 0);
    Run run = verdict.run;

    FOREACH_ARRAY(passed, verdict.passed, ELEMENTSOF(verdict.passed))
        if (passed->reason != SKIP_NONE)
            assert_int_equal(backlog_owe(m->job, &m->ledger, *passed).reason, SKIP_NONE);
    if (verdict.decision == DECISION_START && run.trigger == TRIGGER_CATCH_UP)
        assert_int_equal(backlog_owe(m->job, &m->ledger, (Skipped){run.slot, run.slot, SKIP_MISSED}).reason, SKIP_NONE);
    else if (verdict.decision == DECISION_START)
        put_run(&out, &run);

    while (n_past-- > 0 && backlog_take(m->job, &m->ledger, /* except= */ NULL, m->wake.now.realtime, &run))
        put_run(&out, &run);
    assert_string_equal(out.data ?: "", expected);
}

static void step_to(Machine *m, time_t t) {
    machine_step(m, t - machine_time(m));
}

TEST(a_step_leaves_no_gap_before_the_next_slot) {
    _cleanup_(machine_done) Machine m = machine_after_noon();

    step_to(&m, MINUTES(29));
    expect(&m, CAUSE_TIMER, 9, "20 10");
}

TEST(a_slot_that_was_made_up_comes_round_again_with_another_id) {
    _cleanup_(machine_done) Machine m = machine_after_noon();

    machine_boot(&m, MINUTES(35));
    expect(&m, CAUSE_KICK, 9, "10 20 30");
    machine_boot(&m, MINUTES(3));
    machine_wait_until(&m, MINUTES(10));
    expect(&m, CAUSE_TIMER, 9, "10+1");
    machine_boot(&m, MINUTES(45));
    expect(&m, CAUSE_KICK, 9, "20+1 30+1 40");
}

TEST(slots_that_lie_ahead_again_are_owed_only_once) {
    _cleanup_(machine_done) Machine m = machine_after_noon();

    machine_boot(&m, MINUTES(45));
    expect(&m, CAUSE_KICK, 0, "");
    step_to(&m, MINUTES(19));
    machine_wait_until(&m, MINUTES(20));
    expect(&m, CAUSE_TIMER, 0, "20");
    machine_boot(&m, MINUTES(55));
    expect(&m, CAUSE_KICK, 9, "10 30 40 50");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_leaves_no_gap_before_the_next_slot),
        cmocka_unit_test(a_slot_that_was_made_up_comes_round_again_with_another_id),
        cmocka_unit_test(slots_that_lie_ahead_again_are_owed_only_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
