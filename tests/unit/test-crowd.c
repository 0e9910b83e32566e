/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What keeps a host with many jobs prompt. The scenario `crowded` has it at work. */

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>

#include "base/byte-lock.h"
#include "base/strv.h"
#include "job-support.h"
#include "state/disk.h"
#include "systemd/placement.h"

/* Places each line `n` times, and returns the last placement. */
static Placement place(Placer *placer, unsigned n, const char *text) {
    _cleanup_(crontab_freep) Crontab *crontab = parse_as(text, FORMAT_SYSTEM, DIALECT_DEBIAN);
    Placement placement = {};

    assert_int_equal(crontab->n_jobs, 1);
    while (n-- > 0)
        placement = placer_add(placer, crontab->jobs, utc("2027-06-01T00:00:00Z"));
    return placement;
}

TEST(only_a_users_crowded_minute_makes_jobs_wait) {
    _cleanup_(placer_done) Placer placer = {};

    assert_false(place(&placer, FIRST_STARTS_MAX, "CRON_TZ=UTC\n30 12 * * * alice a\n").waits_turn);
    STRV_FOREACH(line, WORDS("CRON_TZ=UTC\n30 12 1 * * alice a\n", "*/10 * * * * alice a\n", "@every 90s alice a\n",
                             "CRON_TZ=Asia/Kolkata\n0 18 * * * alice a\n"))
        assert_true(place(&placer, 1, *line).waits_turn);
    STRV_FOREACH(line, WORDS("CRON_TZ=UTC\n30 12 * * * bob a\n", "CRON_TZ=UTC\n31 12 * * * alice a\n",
                             "CRON_TZ=UTC\n30 13 * * * alice a\n", "@reboot alice a\n"))
        assert_false(place(&placer, 1, *line).waits_turn);
}

TEST(slices_and_their_members_grow_with_the_root_of_the_jobs) {
    _cleanup_(placer_done) Placer placer = {};

    assert_int_equal(place(&placer, 25, "@reboot alice a\n").slice, 0);
    assert_int_equal(place(&placer, 1, "@reboot alice a\n").slice, 1);
    assert_int_equal(place(&placer, 1, "@reboot bob a\n").slice, 0);
    assert_int_equal(place(&placer, 10000 - 26, "@reboot alice a\n").slice, 48);
}

TEST(a_placement_alone_is_no_change) {
    static const char service[] = "[Service]\nExecStart=a\n";
    _cleanup_(buffer_done) Buffer placed = {};

    buffer_puts(&placed, service);
    placement_put((Placement){.slice = 7, .waits_turn = true}, "www-data", &placed);
    assert_contains(placed.data, "\nSlice=system-cron-www\\x2ddata-7.slice\n");
    assert_true(placement_aside_equal(placed.data, service));
    assert_false(placement_aside_equal(placed.data, "[Service]\nExecStart=b\n"));
    assert_false(placement_aside_equal(placed.data, "[Service]\nExecStart=a\nNice=1\n"));
    assert_false(placement_aside_equal(placed.data, NULL));
}

TEST(a_wait_for_a_lock_ends_and_leaves_no_alarm) {
    _cleanup_close_ int holder = memfd_create("locks", MFD_CLOEXEC);
    _cleanup_free_ char *path = xasprintf("/proc/self/fd/%i", holder);
    _cleanup_close_ int waiter = open(path, O_RDWR | O_CLOEXEC);

    assert_int_equal(byte_lock_take_within(holder, 3, 1), 0);
    assert_int_equal(byte_lock_take_within(waiter, 4, 1), 0);
    assert_int_equal(byte_lock_take_within(waiter, 3, 1), -EINTR);
    assert_int_equal(alarm(0), 0);
    assert_true(signal(SIGALRM, SIG_DFL) == SIG_DFL);
}

TEST(a_child_in_our_memory_writes_or_says_why_not) {
    _cleanup_(scratch_remove) char *root = scratch_new();
    _cleanup_free_ char *path = path_below(root, "/ledger");
    _cleanup_(buffer_done) Buffer text = {}, written = {};

    scratch_put(root, "/ledger", "old text");
    _cleanup_close_ int file = open(path, O_RDONLY | O_CLOEXEC), directory = open(root, O_RDONLY | O_CLOEXEC);

    buffer_puts(&text, "new");
    assert_int_equal(disk_overwrite(file, &text), 0);
    assert_int_equal(read_all(file, READ_CHUNK, &written), 0);
    assert_string_equal(written.data, "new text");
    assert_int_equal(disk_overwrite(directory, &text), -EISDIR);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_users_crowded_minute_makes_jobs_wait),
        cmocka_unit_test(slices_and_their_members_grow_with_the_root_of_the_jobs),
        cmocka_unit_test(a_placement_alone_is_no_change),
        cmocka_unit_test(a_wait_for_a_lock_ends_and_leaves_no_alarm),
        cmocka_unit_test(a_child_in_our_memory_writes_or_says_why_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
