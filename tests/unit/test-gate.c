/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "machine.h"

#define MACHINE(m, lines) \
    _cleanup_(machine_done) Machine m = {}; \
    machine_boot(&(m), at("09:59:00")); \
    machine_edit(&(m), lines)

/* A time of 1 June 2027, or a whole instant. */
static time_t at(const char *text) {
    _cleanup_free_ char *instant = strchr(text, 'T') ? xstrdup(text) : xasprintf("2027-06-01T%sZ", text);

    return utc(instant);
}

static void put_minute(Buffer *out, time_t t) {
    buffer_printf(out, "%.5s", format_utc(t).text + strlen("2027-06-01T"));
}

/* Such as "10:15-10:30 missed, 10:45+1 timer". */
static char *describe(Verdict verdict) {
    Buffer out = {};

    FOREACH_ARRAY(passed, verdict.passed, ELEMENTSOF(verdict.passed))
        if (passed->reason != SKIP_NONE) {
            put_minute(&out, passed->first);
            buffer_putc(&out, '-');
            put_minute(&out, passed->last);
            buffer_printf(&out, " %s, ", skip_to_string(passed->reason));
        }

    if (verdict.run.slot == 0)
        buffer_puts(&out, verdict.decision == DECISION_MANUAL ? "manual" : "nothing");
    else {
        put_minute(&out, verdict.run.slot);
        if (verdict.run.round > 0)
            buffer_printf(&out, "+%u", verdict.run.round);
        buffer_printf(&out, " %s%s",
                      verdict.decision == DECISION_START ? trigger_to_string(verdict.run.trigger)
                                                         : skip_to_string(verdict.reason),
                      verdict.more ? ", more" : "");
    }
    return buffer_take(&out);
}

#define expect_since(m, when, cause, since, expected) \
    do { \
        machine_wait_until(&(m), at(when)); \
        _cleanup_free_ char *actual = describe(machine_wake(&(m), cause, since)); \
        assert_string_equal(actual, expected); \
    } while (0)
#define expect(m, when, cause, expected) expect_since(m, when, cause, 0, expected)

static void step_at(Machine *m, const char *when, const char *to) {
    machine_wait_until(m, at(when));
    machine_step(m, at(to) - at(when));
}

TEST(a_slot_starts_once) {
    MACHINE(m, "*/15 * * * *");

    expect(m, "09:59:30", CAUSE_TIMER, "nothing");
    expect(m, "10:00:00", CAUSE_TIMER, "10:00 timer");
    expect(m, "10:00:01", CAUSE_TIMER, "nothing");
    expect(m, "10:00:02", CAUSE_MANUAL, "manual");
    expect(m, "10:14:59", CAUSE_MANUAL, "manual");
    expect(m, "10:15:00", CAUSE_LOOK, "10:15 timer");
    expect(m, "11:03:00", CAUSE_TIMER, "10:30-10:45 missed, 11:00 timer");
}

TEST(a_stopped_timer_is_not_made_up_for) {
    MACHINE(m, "*/15 * * * *");

    expect_since(m, "10:05:00", CAUSE_LOOK, at("10:04:50"), "10:00-10:00 missed, nothing");
    machine_wait_until(&m, at("10:20:00"));
    m.wake.timer_started = m.wake.now.monotonic;
    expect(m, "10:20:00", CAUSE_TIMER, "10:15-10:15 missed, nothing");
}

TEST(fixed_slots_run_late_after_a_stall) {
    MACHINE(m, "0,2,4 10 * * *");

    m.wake.timer_started = m.wake.now.monotonic;
    expect(m, "10:04:00", CAUSE_TIMER, "10:00 timer, more");
    expect_since(m, "10:04:01", CAUSE_KICK, at("10:00:00"), "10:02 timer, more");
    expect_since(m, "10:04:02", CAUSE_KICK, at("10:02:00"), "10:04 timer");
}

TEST(a_fixed_slot_that_is_stepped_over_runs_at_once) {
    MACHINE(m, "10,40 10 * * *");

    step_at(&m, "10:05:00", "12:00:00");
    expect(m, "12:00:00", CAUSE_TIMER, "10:10 timer, more");
    expect_since(m, "12:00:01", CAUSE_KICK, at("10:10:00"), "10:40 timer");
}

TEST(a_fixed_slot_that_is_stepped_back_over_is_held) {
    MACHINE(m, "0 10 * * *");

    expect(m, "10:00:00", CAUSE_TIMER, "10:00 timer");
    step_at(&m, "10:30:00", "07:30:00");
    expect(m, "10:00:00", CAUSE_TIMER, "nothing");
}

TEST(a_correction_replays_and_holds_nothing) {
    MACHINE(m, "0 10,12 * * *");

    expect(m, "10:00:00", CAUSE_TIMER, "10:00 timer");
    step_at(&m, "10:30:00", "07:29:59");
    expect(m, "10:00:00", CAUSE_TIMER, "10:00+1 timer");
    step_at(&m, "10:30:00", "13:30:01");
    expect(m, "13:30:01", CAUSE_TIMER, "12:00-12:00 clock-step, nothing");
}

TEST(small_steps_do_not_add_up_to_a_correction) {
    MACHINE(m, "0 18 * * *");

    step_at(&m, "10:00:00", "12:00:00");
    step_at(&m, "13:00:00", "15:00:00");
    step_at(&m, "17:55:00", "18:05:00");
    expect(m, "18:05:00", CAUSE_TIMER, "18:00 timer");
}

TEST(a_step_after_a_correction_counts_by_itself) {
    MACHINE(m, "0 10 * * *");

    step_at(&m, "09:59:30", "2027-05-01T09:00:00Z");
    step_at(&m, "2027-05-01T09:01:00Z", "2027-05-01T09:02:00Z");
    expect(m, "2027-05-01T09:02:00Z", CAUSE_LOOK, "nothing");
    step_at(&m, "2027-05-01T09:03:00Z", "2027-05-01T11:00:00Z");
    expect(m, "2027-05-01T11:00:00Z", CAUSE_TIMER, "10:00 timer");
}

TEST(a_step_of_seconds_doubles_no_interval_run) {
    MACHINE(m, "* * * * *");

    expect(m, "10:00:00", CAUSE_TIMER, "10:00 timer");
    step_at(&m, "10:00:30", "10:00:28");
    expect(m, "10:00:58", CAUSE_TIMER, "nothing"); /* OnUnitActiveSec= */
    expect(m, "10:01:00", CAUSE_TIMER, "10:01 timer");
    step_at(&m, "10:01:01", "10:00:59");
    expect(m, "10:01:00", CAUSE_TIMER, "10:01+1 clock-step");
    step_at(&m, "10:01:05", "10:01:03");
    expect(m, "10:01:04", CAUSE_MANUAL, "manual");
    expect(m, "10:02:00", CAUSE_TIMER, "10:02 timer");
}

TEST(an_interval_keeps_its_spacing) {
    MACHINE(m, "0 * * * *");

    expect(m, "10:00:00", CAUSE_TIMER, "10:00 timer");
    step_at(&m, "10:50:00", "09:50:00");
    expect(m, "10:00:00", CAUSE_TIMER, "10:00+1 timer");
    step_at(&m, "10:50:00", "12:10:00");
    expect(m, "12:10:00", CAUSE_TIMER, "11:00-11:00 clock-step, 12:00 timer");
    step_at(&m, "12:55:00", "13:45:00");
    expect(m, "13:45:00", CAUSE_TIMER, "13:00 clock-step");
}

TEST(downtime_is_recorded_also_by_a_manual_start) {
    MACHINE(m, "*/5 * * * *");

    expect(m, "10:00:00", CAUSE_TIMER, "10:00 timer");
    machine_boot(&m, at("12:02:00"));
    expect(m, "12:03:00", CAUSE_MANUAL, "10:05-12:00 downtime, manual");
    expect(m, "12:05:00", CAUSE_TIMER, "12:05 timer");
}

TEST(any_downtime_is_made_up_with_one_run) {
    MACHINE(m, "PERSISTENT=yes\n*/5 * * * *");

    expect(m, "10:00:00", CAUSE_TIMER, "10:00 timer");
    machine_boot(&m, at("2047-06-01T12:02:00Z"));
    expect(m, "2047-06-01T12:02:00Z", CAUSE_KICK, "10:05-11:55 downtime, 12:00 catch-up");
    expect(m, "2047-06-01T12:02:00Z", CAUSE_KICK, "nothing");
}

TEST(a_boot_far_in_the_future_spoils_no_later_slot) {
    MACHINE(m, "PERSISTENT=yes\n0 10,11,12 * * *");

    expect(m, "10:00:00", CAUSE_TIMER, "10:00 timer");
    machine_boot(&m, at("2037-06-01T10:30:00Z"));
    expect(m, "2037-06-01T10:30:00Z", CAUSE_KICK, "11:00-12:00 downtime, 10:00 catch-up");
    step_at(&m, "2037-06-01T10:31:00Z", "10:40:00");
    expect(m, "11:00:00", CAUSE_TIMER, "11:00 timer");
    machine_boot(&m, at("12:30:00"));
    expect(m, "12:30:00", CAUSE_KICK, "12:00 catch-up");
}

TEST(a_boot_in_1970_repeats_nothing) {
    MACHINE(m, "0 10 * * *");

    expect(m, "10:00:00", CAUSE_TIMER, "10:00 timer");
    machine_boot(&m, 1);
    expect(m, "1970-01-01T00:00:05Z", CAUSE_MANUAL, "manual");
    step_at(&m, "1970-01-01T00:00:20Z", "10:00:40");
    expect(m, "10:00:40", CAUSE_TIMER, "10:00-10:00 clock-step, nothing");
    expect(m, "2027-06-02T10:00:00Z", CAUSE_TIMER, "10:00 timer");
}

TEST(nonsense_in_the_ledger_stops_no_job) {
    MACHINE(m, "0 10 * * *");

    m.ledger.watermark = INSTANT_MAX;
    expect(m, "10:00:00", CAUSE_TIMER, "10:00 timer");
    machine_edit(&m, "@300");
    m.ledger.ended = INSTANT_MAX * USEC_PER_SEC;
    expect(m, "10:05:00", CAUSE_TIMER, "10:05 timer");
}

TEST(a_rest_counts_from_the_last_end) {
    MACHINE(m, "@300");

    expect(m, "10:03:00", CAUSE_TIMER, "nothing");
    expect(m, "10:04:00", CAUSE_TIMER, "10:04 timer");
    m.ledger.open = &(Run){.pid = 7};
    m.ledger.n_open = 1;
    expect(m, "10:10:00", CAUSE_TIMER, "nothing");
    ledger_end_run(&m.ledger, &(Run){.pid = 7}, m.wake.now);
    expect(m, "10:14:00", CAUSE_TIMER, "nothing");
    expect(m, "10:15:00", CAUSE_TIMER, "10:15 timer");
}

TEST(a_boot_job_starts_once_a_boot) {
    MACHINE(m, "@reboot");

    expect(m, "09:59:00", CAUSE_LOOK, "nothing");
    expect(m, "09:59:00", CAUSE_KICK, "09:59 boot");
    expect(m, "10:00:00", CAUSE_KICK, "nothing");
    expect(m, "10:00:00", CAUSE_MANUAL, "manual");
    machine_boot(&m, at("09:59:00"));
    expect(m, "09:59:00", CAUSE_KICK, "09:59+1 boot");
}

TEST(a_start_that_waited_in_a_crowd_needs_no_question) {
    MACHINE(m, "*/15 * * * *");
    static const struct {
        const char *fired, *now;
        Decision decision;
    } cases[] = {
        {"09:45:00", "10:00:30", DECISION_ASK},   {"10:00:20", "10:00:30", DECISION_ASK},
        {"10:00:00", "10:00:40", DECISION_START}, {"10:00:00", "10:00:50", DECISION_ASK},
        {"10:15:00", "10:16:00", DECISION_ASK},
    };

    FOREACH_ARRAY(c, cases, ELEMENTSOF(cases)) {
        machine_wait_until(&m, at(c->now));

        Wake wake = m.wake;
        wake.cause = CAUSE_UNKNOWN;
        wake.timer_fired = at(c->fired);
        assert_int_equal(gate_decide(m.job, &m.arming, &wake, &m.ledger).decision, c->decision);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slot_starts_once),
        cmocka_unit_test(a_stopped_timer_is_not_made_up_for),
        cmocka_unit_test(fixed_slots_run_late_after_a_stall),
        cmocka_unit_test(a_fixed_slot_that_is_stepped_over_runs_at_once),
        cmocka_unit_test(a_fixed_slot_that_is_stepped_back_over_is_held),
        cmocka_unit_test(a_correction_replays_and_holds_nothing),
        cmocka_unit_test(small_steps_do_not_add_up_to_a_correction),
        cmocka_unit_test(a_step_after_a_correction_counts_by_itself),
        cmocka_unit_test(a_step_of_seconds_doubles_no_interval_run),
        cmocka_unit_test(an_interval_keeps_its_spacing),
        cmocka_unit_test(downtime_is_recorded_also_by_a_manual_start),
        cmocka_unit_test(any_downtime_is_made_up_with_one_run),
        cmocka_unit_test(a_boot_far_in_the_future_spoils_no_later_slot),
        cmocka_unit_test(a_boot_in_1970_repeats_nothing),
        cmocka_unit_test(nonsense_in_the_ledger_stops_no_job),
        cmocka_unit_test(a_rest_counts_from_the_last_end),
        cmocka_unit_test(a_boot_job_starts_once_a_boot),
        cmocka_unit_test(a_start_that_waited_in_a_crowd_needs_no_question),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
