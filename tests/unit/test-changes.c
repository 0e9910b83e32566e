/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a pass of `apply` decides, and what the gate then makes of it. */

#include "apply/changes.h"
#include "base/strv.h"
#include "gate/gate.h"
#include "support.h"

#define PATH "/var/spool/cron/crontabs/alice"
#define BOOT ((sd_id128_t){.qwords = {1}})

/* A host with one crontab. Its first job has the ledger. */
typedef struct Rig {
    Situation found;
    Host host;
    Snapshot snapshot;
    OldJob old[4];
    Change *changes;
    char machine_id[16];
} Rig;

static Ledger ledger;

static void peek(const char *name, Ledger *ret) {
    (void)name;
    *ret = ledger;
}

/* A time of 1 June 2027, on which the machine has booted at midnight. */
static Moment at(const char *text) {
    _cleanup_free_ char *instant = xasprintf("2027-06-01T%sZ", text);
    time_t t = utc(instant);

    return (Moment){t * USEC_PER_SEC, t % SEC_PER_DAY * USEC_PER_SEC};
}

static time_t second_at(const char *text) {
    return at(text).realtime / USEC_PER_SEC;
}

static void host_done(Host *host) {
    FOREACH_ARRAY(crontab, host->crontabs, host->n_crontabs)
        crontab_free(*crontab);
    free(host->crontabs);
    free(host->jobs);
    map_done(&host->crontabs_by_path);
    map_done(&host->jobs_by_name);
}

static void rig_done(Rig *rig) {
    FOREACH_ARRAY(old, rig->old, rig->found.n_old)
        stored_job_free(old->stored);
    host_done(&rig->host);
    free(rig->changes);
    ledger = (Ledger){};
}

#define RIG(name) _cleanup_(rig_done) Rig name = {}

/* Carries out the last decision, as the store would, and then decides for the new text. */
static const Change *pass(Rig *rig, const char *when, const char *text) {
    size_t n = 0;

    FOREACH_ARRAY(old, rig->old, rig->found.n_old)
        if (old->fate >= FATE_AWAY)
            rig->old[n++] =
                (OldJob){old->stored, WAS_AWAY, old->was == WAS_AWAY ? old->left : rig->found.began.monotonic};
        else
            stored_job_free(old->stored);
    FOREACH_ARRAY(change, rig->changes, rig->host.n_jobs) {
        Buffer encoded = {};

        store_encode(change->job, &change->arming, &encoded);
        rig->old[n] = (OldJob){.was = rig->found.markers.booting ? WAS_IN_LAST_BOOT : WAS_SCHEDULED};
        assert_int_equal(store_decode(&encoded, zone_utc(), &rig->old[n++].stored), 0);
    }
    free(rig->changes);
    host_done(&rig->host);

    rig->host = (Host){.now = second_at(when), .zone = zone_utc()};
    ParseContext context = host_parse_context(&rig->host, PATH, FORMAT_USER, "alice");
    context.machine_id = rig->machine_id;
    host_add(&rig->host, crontab_parse(text, strlen(text), &context));

    rig->found = (Situation){at(when), &rig->host, &rig->snapshot, rig->found.markers, rig->old, n, peek};
    rig->changes = changes_new(&rig->found);
    changes_decide(&rig->found, rig->changes);
    return rig->changes;
}

static Verdict wake(const Change *change, Moment now, Cause cause, time_t since) {
    return gate_decide(change->job, &change->arming, &(Wake){now, BOOT, .cause = cause, .since = since}, &ledger);
}

/* The verdict on the kick that the change wants, if any. */
static Verdict kick(const Change *change, const char *when) {
    time_t since;

    if (change_wants_kick(change, &ledger, at(when), BOOT, false, &since) != KICK_NOW)
        return (Verdict){};
    return wake(change, at(when), CAUSE_KICK, since);
}

TEST(an_unchanged_job_needs_nothing) {
    RIG(rig);

    assert_true(pass(&rig, "10:00:30", "* * * * * a\n")->pending.due);
    const Change *change = pass(&rig, "11:00:30", "# a comment\n* * * * * a\n");
    assert_false(change->pending.due || change->rearmed || change_is_rename(change));
    assert_int_equal(change->arming.since.realtime, at("10:00:30").realtime);
}

TEST(a_new_line_gets_the_slot_that_cron_would_give_it) {
    RIG(rig);

    assert_int_equal(kick(pass(&rig, "10:00:02", "0 10 * * * a\n"), "10:00:02").run.slot, second_at("10:00:00"));
    /* It may be the edited form of the line that has just run. */
    assert_int_equal(kick(pass(&rig, "10:00:02", "* * * * * b\n"), "10:00:02").decision, DECISION_NOTHING);
    assert_int_equal(kick(pass(&rig, "11:00:03", "0 11 * * * c\n"), "11:00:03").decision, DECISION_NOTHING);
}

TEST(a_slot_in_a_brief_absence_runs) {
    RIG(rig);

    pass(&rig, "09:00:30", "0 10 * * * a\n");
    pass(&rig, "09:59:40", "");
    assert_int_equal(rig.old[0].fate, FATE_AWAY);
    assert_int_equal(kick(pass(&rig, "10:00:30", "0 10 * * * a -v\n"), "10:00:30").run.slot, second_at("10:00:00"));
}

TEST(a_slot_in_a_long_absence_is_recorded_or_made_up) {
    for (int persistent = 0; persistent < 2; persistent++) {
        const char *text = persistent ? "PERSISTENT=yes\n0 9,10 * * * a\n" : "0 9,10 * * * a\n";
        RIG(rig);

        wake(pass(&rig, "08:00:30", text), at("09:00:00"), CAUSE_TIMER, 0);
        pass(&rig, "09:50:00", "");
        Verdict verdict = kick(pass(&rig, "10:10:00", text), "10:10:00");
        assert_int_equal(verdict.decision, persistent ? DECISION_START : DECISION_NOTHING);
        assert_int_equal(verdict.passed[0].reason, persistent ? SKIP_NONE : SKIP_REMOVED);
        assert_int_equal(persistent ? verdict.run.slot : verdict.passed[0].first, second_at("10:00:00"));
    }
}

TEST(a_line_that_comes_much_later_is_a_new_job) {
    RIG(rig);

    pass(&rig, "08:00:30", "0 10 * * * a\n");
    pass(&rig, "08:10:00", "");
    assert_null(pass(&rig, "08:20:00", "0 10 * * * b\n")->before);
    assert_null(pass(&rig, "09:20:00", "0 10 * * * b\n0 10 * * * a\n")[1].before);
}

TEST(a_resting_job_keeps_its_timer_for_a_moment) {
    RIG(rig);

    pass(&rig, "10:00:00", "@600 a\n");
    pass(&rig, "10:05:00", "");
    assert_int_equal(rig.old[0].fate, FATE_LINGERING);
    pass(&rig, "10:06:30", "");
    assert_int_equal(rig.old[0].fate, FATE_AWAY);
    assert_int_equal(kick(pass(&rig, "10:11:00", "@600 a\n"), "10:11:00").decision, DECISION_START);
}

TEST(unfinished_work_is_left_to_the_next_pass) {
    Pending earlier = {.due = true, .boot = true, .since = second_at("09:59:00")};
    RIG(rig);

    const Change *changes = pass(&rig, "09:59:00", "0 10 * * * a\n@reboot b\n0 3 * * * c\n");
    for (size_t i = 0; i < 2; i++)
        *map_slot(&rig.found.markers.pending, changes[i].job->name) = &earlier;
    changes = pass(&rig, "10:30:00", "0 10 * * * a\n@reboot b\n0 3 * * * c\n");
    map_done(&rig.found.markers.pending);

    assert_int_equal(kick(&changes[1], "10:30:00").run.trigger, TRIGGER_BOOT);
    ledger = (Ledger){};
    assert_int_equal(kick(&changes[0], "10:30:00").run.slot, second_at("10:00:00"));
    assert_false(changes[2].pending.due);
}

TEST(a_boot_goes_on_only_for_what_it_could_not_read) {
    RIG(rig);

    rig.found.markers.boot_paths = (char *[]){(char *)"/var/spool/cron/crontab", NULL};
    assert_false(pass(&rig, "10:00:00", "@reboot a\n")->pending.due);
    rig.found.markers.boot_paths[0] = (char *)"/var/spool/cron/crontabs";
    assert_true(pass(&rig, "10:00:00", "@reboot a\n")->pending.boot);
}

TEST(a_file_that_is_first_read_at_the_turn_of_a_minute_gets_that_slot) {
    STRV_FOREACH(when, WORDS("10:00:01", "10:00:03")) {
        RIG(rig);

        rig.found.markers.boot_paths = (char *[]){(char *)"/var/spool/cron/crontabs", NULL};
        const Change *change = pass(&rig, *when, "0 10 * * * a\n");
        assert_int_equal(kick(change, *when).decision, streq(*when, "10:00:01") ? DECISION_START : DECISION_NOTHING);
    }
}

TEST(a_new_draw_loses_and_doubles_no_start) {
    static const char *const texts[] = {
        "0~20 12 * * * a\n",
        "RANDOM_DELAY=20\n0 12 * * * a\n",
        "0 1~23 * * * a\n",
        "~ 9~15 * * * a\n",
        "PERSISTENT=yes\nRANDOM_DELAY=9\n0~20 12 * * * a\n",
    };

    for (unsigned seed = 0; seed < 200; seed++) {
        const char *text = texts[seed % ELEMENTSOF(texts)];
        unsigned starts = 0;
        time_t start;
        RIG(rig);

        const Change *change = pass(&rig, "00:00:00", text);
        Moment since = change->arming.since;
        STRV_FOREACH(when, WORDS("12:06:30", "12:13:30", "23:59:59")) {
            for (time_t t = since.realtime / USEC_PER_SEC;
                 job_next(change->job, t, &start) >= 0 && start < second_at(*when); t = start)
                starts +=
                    wake(change, (Moment){start * USEC_PER_SEC, start % SEC_PER_DAY * USEC_PER_SEC}, CAUSE_TIMER, 0)
                        .decision == DECISION_START;

            (void)snprintf(rig.machine_id, sizeof rig.machine_id, "%u%s", seed, *when);
            change = pass(&rig, *when, text);
            since = at(*when);
            starts += kick(change, *when).decision == DECISION_START;
        }
        if (starts != 1)
            fail_msg("%u starts with seed %u", starts, seed);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unchanged_job_needs_nothing),
        cmocka_unit_test(a_new_line_gets_the_slot_that_cron_would_give_it),
        cmocka_unit_test(a_slot_in_a_brief_absence_runs),
        cmocka_unit_test(a_slot_in_a_long_absence_is_recorded_or_made_up),
        cmocka_unit_test(a_line_that_comes_much_later_is_a_new_job),
        cmocka_unit_test(a_resting_job_keeps_its_timer_for_a_moment),
        cmocka_unit_test(unfinished_work_is_left_to_the_next_pass),
        cmocka_unit_test(a_boot_goes_on_only_for_what_it_could_not_read),
        cmocka_unit_test(a_file_that_is_first_read_at_the_turn_of_a_minute_gets_that_slot),
        cmocka_unit_test(a_new_draw_loses_and_doubles_no_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
