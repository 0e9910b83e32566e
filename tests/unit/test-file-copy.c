/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Telling a finished file from one that is being written, with leases and without. */

#include <errno.h>
#include <linux/magic.h>
#include <sys/statfs.h>
#include <sys/syscall.h>

#include "crontab/file-copy.h"
#include "job-support.h"

#define WHOLE "* * * * * root true\n"
#define HALF "* * * * * root rm -rf /srv"

static struct {
    int lease_error;
    bool remote;
    time_t clock_ahead;
} host;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
int fcntl(int fd, int command, ...) {
    va_list arguments;

    va_start(arguments, command);
    long argument = va_arg(arguments, long);
    va_end(arguments);
    if (command != F_SETLEASE || host.lease_error == 0)
        return (int)syscall(SYS_fcntl, fd, command, argument);
    errno = host.lease_error;
    return -1;
}

int fstatfs(int fd, struct statfs *ret) {
    *ret = (struct statfs){.f_type = host.remote ? NFS_SUPER_MAGIC : EXT4_SUPER_MAGIC};
    return 0;
}

int clock_gettime(clockid_t clock, struct timespec *ret) {
    int r = (int)syscall(SYS_clock_gettime, clock, ret);

    ret->tv_sec += clock == CLOCK_REALTIME ? host.clock_ahead : 0;
    return r;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static int reset_host(void **state) {
    memset(&host, 0, sizeof host);
    return 0;
}

static CopyState state_of(const char *text, bool still_open) {
    _cleanup_(scratch_remove) char *root = scratch_new();
    _cleanup_(file_copy_done) FileCopy copy = {.path = xstrdup("/crontab"), .kind = COPY_OF_FINISHED_FILE};

    scratch_put(root, copy.path, text);
    _cleanup_close_ int writer = still_open ? open(path_in(root, "crontab").text, O_WRONLY | O_CLOEXEC) : -1;
    assert_true(writer >= 0 || !still_open);

    file_copies_make((FileCopy *[]){&copy}, 1, root, 60 * USEC_PER_SEC);
    if (copy.facts.state == COPY_MADE)
        assert_string_equal(copy.content.data ?: "", text);
    return copy.facts.state;
}

TEST(with_leases_a_file_is_finished_once_it_is_closed) {
    assert_int_equal(state_of(WHOLE, /* still_open= */ true), COPY_UNFINISHED);
    assert_int_equal(state_of(WHOLE, /* still_open= */ false), COPY_MADE);
    assert_int_equal(state_of(HALF, /* still_open= */ false), COPY_MADE);
}

static void assert_last_line_decides(void) {
    host.clock_ahead = 0;
    assert_int_equal(state_of(WHOLE, /* still_open= */ false), COPY_MADE);
    assert_int_equal(state_of("", /* still_open= */ false), COPY_MADE);
    assert_int_equal(state_of(WHOLE HALF, /* still_open= */ true), COPY_UNFINISHED);

    host.clock_ahead = 30;
    assert_int_equal(state_of(HALF, /* still_open= */ false), COPY_UNFINISHED);
    host.clock_ahead = 61;
    assert_int_equal(state_of(HALF, /* still_open= */ false), COPY_MADE);
    /* A file from the future must not wait until the clock has got there. */
    host.clock_ahead = -SEC_PER_HOUR;
    assert_int_equal(state_of(HALF, /* still_open= */ false), COPY_MADE);
}

TEST(without_leases_a_line_that_lacks_its_newline_waits_a_minute) {
    host.lease_error = EINVAL; /* the file system has none, or fs.leases-enable is 0 */
    assert_last_line_decides();
    host.lease_error = EACCES; /* a container lacks CAP_LEASE */
    assert_last_line_decides();
}

TEST(a_refused_lease_means_no_writer_on_a_remote_file_system) {
    host.lease_error = EAGAIN;
    host.remote = true;
    assert_last_line_decides();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(with_leases_a_file_is_finished_once_it_is_closed, reset_host),
        cmocka_unit_test_setup(without_leases_a_line_that_lacks_its_newline_waits_a_minute, reset_host),
        cmocka_unit_test_setup(a_refused_lease_means_no_writer_on_a_remote_file_system, reset_host),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
