/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "runner/admission-rule.h"
#include "support.h"

static AdmissionRuling rule_for_slot(Overlap policy, unsigned running) {
    return admission_rule(
        &(AdmissionFacts){.policy = policy, .scheduled = true, .first_look = true, .running = running});
}

TEST(a_slot_without_an_earlier_run_starts_under_any_policy) {
    for (Overlap policy = OVERLAP_ALLOW; policy <= OVERLAP_REPLACE; policy++) {
        AdmissionRuling ruling = rule_for_slot(policy, 0);

        assert_int_equal(ruling.skip, SKIP_NONE);
        assert_false(ruling.wait || ruling.replace_running || ruling.report_holdup);
    }
}

TEST(each_policy_meets_an_earlier_run) {
    AdmissionRuling allow = rule_for_slot(OVERLAP_ALLOW, 2), skipping = rule_for_slot(OVERLAP_SKIP, 1),
                    waiting = rule_for_slot(OVERLAP_WAIT, 1), replace = rule_for_slot(OVERLAP_REPLACE, 1);

    assert_true(allow.skip == SKIP_NONE && !allow.wait && !allow.report_holdup);
    assert_true(skipping.skip == SKIP_OVERLAP && skipping.report_holdup && !skipping.supersede_waiting);
    assert_true(waiting.wait && waiting.report_holdup && waiting.supersede_waiting && !waiting.replace_running);
    assert_true(replace.wait && replace.replace_running && !replace.report_holdup);
}

TEST(only_a_fresh_slot_supersedes_or_reports) {
    AdmissionRuling manual =
        admission_rule(&(AdmissionFacts){.policy = OVERLAP_WAIT, .first_look = true, .running = 1});
    AdmissionRuling again = admission_rule(&(AdmissionFacts){.policy = OVERLAP_WAIT, .scheduled = true, .running = 1});
    AdmissionRuling told = admission_rule(&(AdmissionFacts){
        .policy = OVERLAP_SKIP, .scheduled = true, .first_look = true, .running = 1, .holdup_reported = true});

    assert_true(manual.wait && !manual.supersede_waiting && !manual.report_holdup);
    assert_true(again.wait && !again.supersede_waiting && !again.report_holdup);
    assert_false(told.report_holdup);
}

TEST(a_slot_past_its_deadline_ends_no_other_run) {
    AdmissionRuling ruling = admission_rule(&(AdmissionFacts){
        .policy = OVERLAP_REPLACE, .scheduled = true, .first_look = true, .running = 1, .give_up = SKIP_DEADLINE});

    assert_int_equal(ruling.skip, SKIP_DEADLINE);
    assert_false(ruling.wait || ruling.replace_running || ruling.supersede_waiting);
}

TEST(a_slot_of_today_waits_for_a_past_one_and_is_not_lost_to_it) {
    for (Overlap policy = OVERLAP_WAIT; policy <= OVERLAP_REPLACE; policy++) {
        AdmissionRuling ruling = admission_rule(&(AdmissionFacts){
            .policy = policy, .scheduled = true, .first_look = true, .running = 1, .only_backlog = true});

        assert_true(ruling.skip == SKIP_NONE && ruling.wait && !ruling.replace_running && !ruling.report_holdup);
    }
}

TEST(a_delay_after_the_boot_is_waited_out) {
    assert_true(admission_rule(&(AdmissionFacts){.scheduled = true, .first_look = true, .too_early = true}).wait);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slot_without_an_earlier_run_starts_under_any_policy),
        cmocka_unit_test(each_policy_meets_an_earlier_run),
        cmocka_unit_test(only_a_fresh_slot_supersedes_or_reports),
        cmocka_unit_test(a_slot_past_its_deadline_ends_no_other_run),
        cmocka_unit_test(a_slot_of_today_waits_for_a_past_one_and_is_not_lost_to_it),
        cmocka_unit_test(a_delay_after_the_boot_is_waited_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
