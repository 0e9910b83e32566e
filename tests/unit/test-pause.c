/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* When a timed pause ends, if the clock has been set since it was made. */

#include <inttypes.h>
#include <systemd/sd-id128.h>

#include "base/paths.h"
#include "job-support.h"
#include "state/pause.h"

#define LENGTH (2000 * SEC_PER_DAY) /* longer than this machine has been up */
#define SLACK 30

/* The seconds left of a pause that was made at this boot's uptime of now, by a clock that was `ahead`. */
static time_t left_of(time_t ahead, bool same_boot) {
    _cleanup_(scratch_remove) char *root = scratch_new();
    time_t now = time_now();
    sd_id128_t boot = SD_ID128_ALLF;

    if (same_boot && sd_id128_get_boot(&boot) < 0)
        skip();

    _cleanup_free_ char *text =
        xasprintf("until %s\nmade %s %" PRIi64 " %s\n", format_utc(now + ahead + LENGTH).text,
                  format_utc(now + ahead).text, monotonic_now() / USEC_PER_SEC, SD_ID128_TO_STRING(boot));
    scratch_put(root, PAUSED_DIR "/all", text);

    Pause pause = pause_get(root, PAUSE_ALL);
    return pause.by != PAUSER_NONE ? pause.until - now : 0;
}

static void assert_about(time_t actual, time_t expected) {
    assert_in_range(actual, expected - SLACK, expected + SLACK);
}

TEST(a_pause_ends_by_the_clock) {
    assert_about(left_of(0, /* same_boot= */ true), LENGTH);
    assert_about(left_of(2 * SEC_PER_HOUR, /* same_boot= */ true), LENGTH + 2 * SEC_PER_HOUR);
    assert_about(left_of(SEC_PER_HOUR - LENGTH, /* same_boot= */ false), SEC_PER_HOUR);
    assert_int_equal(left_of(-LENGTH, /* same_boot= */ false), 0);
}

TEST(a_correction_does_not_prolong_a_pause) {
    assert_about(left_of(365 * SEC_PER_DAY, /* same_boot= */ true), LENGTH);
    assert_about(left_of(365 * SEC_PER_DAY, /* same_boot= */ false), LENGTH - monotonic_now() / USEC_PER_SEC);
}

TEST(a_marker_without_a_readable_origin_goes_by_its_end) {
    _cleanup_(scratch_remove) char *root = scratch_new();

    scratch_put(root, PAUSED_DIR "/plain", "until 2199-01-01T00:00:00Z\n");
    scratch_put(root, PAUSED_DIR "/torn", "until 2199-01-01T00:00:00Z\nmade 2198-01-01T00:00:00Z 5\n");
    assert_int_equal(pause_get(root, "plain").until, utc("2199-01-01T00:00:00Z"));
    assert_int_equal(pause_get(root, "torn").until, utc("2199-01-01T00:00:00Z"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pause_ends_by_the_clock),
        cmocka_unit_test(a_correction_does_not_prolong_a_pause),
        cmocka_unit_test(a_marker_without_a_readable_origin_goes_by_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
