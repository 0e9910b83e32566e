/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>

#include "state/ledger.h"
#include "support.h"

/* Installed systems have such files. Whatever else changes, this must load. */
static const char version_1[] = "crontimer-ledger 1\n"
                                "seen 5f0c2e9a7b1d4c38a6e4d2b09c817f35 1811844900020000 960020000 960020000 90000000\n"
                                "watermark 1811844900 2\n"
                                "span 1811800800 1811844900\n"
                                "span 1900000800 1900000800\n"
                                "open 1811844900 2 timer 4711 1811844900021000 21000 0 none 0 1\n"
                                "last 1811844000 0 catch-up 4242 1811844030000000 30000000 1500000 failure 3 0\n"
                                "skipped 1811841300 1811843100 downtime\n"
                                "unreported 3\n"
                                "success 1811840400 1250000\n"
                                "holdup 1\n"
                                "counts 40 5 2\n"
                                "end\n";

static int parse(const char *text, Ledger *ret) {
    _cleanup_free_ char *copy = xstrdup(text);

    return ledger_parse(copy, ret);
}

static char *format(const Ledger *ledger) {
    Buffer text = {};

    ledger_format(ledger, &text);
    return buffer_take(&text);
}

TEST(version_1_loads) {
    _cleanup_(ledger_done) Ledger ledger = {};

    assert_int_equal(parse(version_1, &ledger), 0);
    assert_int_equal(ledger.watermark, utc("2027-06-01T10:15:00Z"));
    assert_int_equal(ledger.last_success, utc("2027-06-01T09:00:00Z"));
    assert_int_equal(ledger.steps, 2);
    assert_int_equal(ledger.n_open, 1);
    assert_int_equal(ledger.open[0].pid, 4711);
    assert_int_equal(ledger.last.trigger, TRIGGER_CATCH_UP);
    assert_int_equal(ledger.last.status, 3);
    assert_int_equal(ledger.skipped.reason, SKIP_DOWNTIME);
    assert_true(ledger_slot_was_taken(&ledger, 1900000800));

    _cleanup_free_ char *again = format(&ledger);
    assert_string_equal(again, version_1);
}

TEST(version_1_is_migrated_whole) {
    _cleanup_(ledger_done) Ledger ledger = {};

    assert_int_equal(parse(version_1, &ledger), 0);
    ledger.version = 2;
    _cleanup_free_ char *migrated = format(&ledger);
    assert_non_null(strstr(migrated, "crontimer-ledger 2\n"));
    assert_non_null(strstr(migrated, "\nknown 1811844900\ndone 1811840399 1811840400\n"));

    assert_int_equal(parse(migrated, &ledger), 0);
    ledger.version = 1;
    _cleanup_free_ char *back = format(&ledger);
    assert_string_equal(back, version_1);
}

TEST(a_run_that_ended_while_it_waited_for_a_lock_loads) {
    _cleanup_(ledger_done) Ledger ledger = {}, loaded = {};

    ledger_end_run(&ledger, &(Run){.slot = 60, .turn = 3, .result = RESULT_INTERRUPTED}, (Moment){});
    _cleanup_free_ char *text = format(&ledger);
    assert_null(strstr(text, "turn"));
    assert_int_equal(parse(text, &loaded), 0);

    /* As version 0.3.0 wrote it, alone and beside a run that is waiting. */
    assert_int_equal(parse("crontimer-ledger 2\nlast 60 0 timer 7 0 0 0 interrupted 0 0\nturn 3\nend\n", &loaded), 0);
    assert_int_equal(parse("crontimer-ledger 2\nopen 120 0 timer 8 0 0 0 none 0 0\nturn 5\n"
                           "last 60 0 timer 7 0 0 0 interrupted 0 0\nturn 3\nend\n",
                           &loaded),
                     0);
    assert_int_equal(loaded.open[0].turn, 5);
}

TEST(damage_is_refused) {
    static const char *const texts[] = {
        "",
        "rubbish\n",
        "crontimer-ledger x\nend\n",
        "crontimer-ledger 1\nwatermark 12\nend\n",
        "crontimer-ledger 1\nwatermark 12 0 0\nend\n",
        "crontimer-ledger 1\nwatermark 99999999999999999999 0\nend\n",
        "crontimer-ledger 1\nskipped 1 2 boredom\nend\n",
        "crontimer-ledger 1\ncolour red\nend\n",
    };
    _cleanup_(ledger_done) Ledger ledger = {};

    FOREACH_ARRAY(text, texts, ELEMENTSOF(texts))
        assert_int_equal(parse(*text, &ledger), -EBADMSG);
    for (size_t n = 0; n < strlen(version_1) - 1; n++) {
        _cleanup_free_ char *torn = xstrndup(version_1, n);
        assert_int_equal(parse(torn, &ledger), -EBADMSG);
    }
    assert_int_equal(parse("crontimer-ledger 3\nanything\n", &ledger), -EPROTONOSUPPORT);
    assert_int_equal(parse("crontimer-ledger 1\nend\nof a longer record\n", &ledger), 0);
}

TEST(what_loads_after_damage_can_be_written) {
    uint64_t seed = 5;
    unsigned loaded = 0;

    for (int i = 0; i < 5000; i++) {
        _cleanup_free_ char *text = xstrdup(version_1);
        _cleanup_(ledger_done) Ledger ledger = {};

        text[random_below(&seed, sizeof version_1 - 1)] ^= (char)BIT(random_below(&seed, 8));
        if (parse(text, &ledger) < 0)
            continue;
        _cleanup_free_ char *again = format(&ledger);
        assert_int_equal(parse(again, &ledger), 0);
        loaded++;
    }
    assert_in_range(loaded, 1, 2500);
}

TEST(only_a_slot_that_was_taken_gets_a_round) {
    _cleanup_(ledger_done) Ledger ledger = {};

    assert_int_equal(ledger_take_slot(&ledger, 540, 600), 0);
    assert_int_equal(ledger_take_slot(&ledger, 600, 660), 0);
    assert_int_equal(ledger_take_slot(&ledger, 840, 900), 0);
    assert_int_equal(ledger_take_slot(&ledger, 600, 660), 1);
    assert_int_equal(ledger_take_slot(&ledger, 660, 720), 0);
    assert_int_equal(ledger_take_slot(&ledger, 600, 660), 2);
}

TEST(too_many_spans_forget_no_slot) {
    _cleanup_(ledger_done) Ledger ledger = {};

    for (time_t i = 1; i <= 100; i++)
        ledger_take_slot(&ledger, i * i * 100 - 1, i * i * 100);
    for (time_t i = 1; i <= 100; i++)
        assert_true(ledger_slot_was_taken(&ledger, i * i * 100));
    assert_false(ledger_slot_was_taken(&ledger, 999999));
}

static void succeed(Ledger *ledger, time_t slot, time_t now) {
    ledger_note_success(ledger, (Window){slot - 60, slot}, now);
}

TEST(last_success_only_moves_on) {
    _cleanup_(ledger_done) Ledger ledger = {};

    succeed(&ledger, 600, 1000);
    succeed(&ledger, 540, 1000);
    assert_int_equal(ledger.last_success, 600);
    assert_int_equal(ledger.n_successes, 1);
}

TEST(last_success_is_never_after_the_window) {
    _cleanup_(ledger_done) Ledger ledger = {};

    succeed(&ledger, 540, 541);
    succeed(&ledger, 600, 601);
    succeed(&ledger, 6000000, 6000001); /* under a wrong clock */
    assert_int_equal(ledger_last_success(&ledger, (Window){660, 720}), 600);
    assert_int_equal(ledger_last_success(&ledger, (Window){540, 600}), 540);
    assert_int_equal(ledger_last_success(&ledger, (Window){480, 540}), 0);

    succeed(&ledger, 720, 721);
    assert_int_equal(ledger.last_success, 720);
}

TEST(the_oldest_successes_are_forgotten_and_known_to_be) {
    _cleanup_(ledger_done) Ledger ledger = {};

    for (time_t i = 1; i <= LEDGER_SUCCESSES_MAX + 3; i++)
        succeed(&ledger, i * 120, INSTANT_MAX);
    assert_int_equal(ledger.n_successes, LEDGER_SUCCESSES_MAX);
    assert_int_equal(ledger.known_after, 360);

    succeed(&ledger, 540, INSTANT_MAX);
    assert_int_equal(ledger.successes[0].after, 420);
    assert_int_equal(ledger.successes[0].until, 600);
}

TEST(every_piled_up_run_is_kept) {
    _cleanup_(ledger_done) Ledger ledger = {}, loaded = {};

    for (pid_t pid = 1; pid <= 400; pid++)
        ledger_put_open(&ledger, &(Run){.pid = pid});
    ledger_remove_open(&ledger, 2);

    _cleanup_free_ char *text = format(&ledger);
    assert_int_equal(parse(text, &loaded), 0);
    assert_int_equal(loaded.n_open, 399);
    assert_int_equal(loaded.open[1].pid, 3);
    assert_int_equal(loaded.open[398].pid, 400);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_1_loads),
        cmocka_unit_test(a_run_that_ended_while_it_waited_for_a_lock_loads),
        cmocka_unit_test(damage_is_refused),
        cmocka_unit_test(what_loads_after_damage_can_be_written),
        cmocka_unit_test(only_a_slot_that_was_taken_gets_a_round),
        cmocka_unit_test(too_many_spans_forget_no_slot),
        cmocka_unit_test(last_success_only_moves_on),
        cmocka_unit_test(last_success_is_never_after_the_window),
        cmocka_unit_test(the_oldest_successes_are_forgotten_and_known_to_be),
        cmocka_unit_test(version_1_is_migrated_whole),
        cmocka_unit_test(every_piled_up_run_is_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
