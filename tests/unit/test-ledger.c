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
    assert_int_equal(parse("crontimer-ledger 2\nanything\n", &ledger), -EPROTONOSUPPORT);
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

TEST(last_success_only_moves_on) {
    Moment now = {.realtime = 1000 * USEC_PER_SEC};
    _cleanup_(ledger_done) Ledger ledger = {};

    ledger_end_run(&ledger, &(Run){.slot = 600, .result = RESULT_SUCCESS}, now);
    ledger_end_run(&ledger, &(Run){.slot = 540, .result = RESULT_SUCCESS}, now);
    ledger_end_run(&ledger, &(Run){.slot = 660, .result = RESULT_TIMEOUT}, now);
    ledger_end_run(&ledger, &(Run){.slot = 700, .result = RESULT_SUCCESS, .trigger = TRIGGER_MANUAL}, now);
    assert_int_equal(ledger.last_success, 600);
    assert_int_equal(ledger.n_failures, 1);

    ledger.last_success = 5000; /* from a wrong clock */
    ledger_end_run(&ledger, &(Run){.slot = 720, .result = RESULT_SUCCESS}, now);
    assert_int_equal(ledger.last_success, 720);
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
        cmocka_unit_test(damage_is_refused),
        cmocka_unit_test(what_loads_after_damage_can_be_written),
        cmocka_unit_test(only_a_slot_that_was_taken_gets_a_round),
        cmocka_unit_test(too_many_spans_forget_no_slot),
        cmocka_unit_test(last_success_only_moves_on),
        cmocka_unit_test(every_piled_up_run_is_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
