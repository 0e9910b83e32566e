/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "ipc/frame.h"

#define LONG (20 * USEC_PER_SEC)
#define SHORT (50 * USEC_PER_MSEC)
/* More than a socket holds. */
#define LARGE (4U << 20)

static int ours = -1, theirs = -1;

static int connect_pair(void **state) {
    int pair[2];

    (void)state;
    closep(&ours);
    closep(&theirs);
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair) < 0)
        return -1;
    ours = pair[0];
    theirs = pair[1];
    return 0;
}

static void assert_child_succeeds(pid_t pid) {
    int status;

    assert_int_equal(waitpid(pid, &status, 0), pid);
    assert_int_equal(status, 0);
}

static void test_frames_stay_apart(void **state) {
    _cleanup_(frame_done) Frame empty = {}, carrier = {}, last = {};
    int ends[2];
    char byte;

    (void)state;
    assert_int_equal(pipe2(ends, O_NONBLOCK), 0);
    assert_int_equal(frame_send_data(theirs, 1, NULL, 0, 0), 0);
    assert_int_equal(frame_send(theirs, &(Frame){2, .fds = {ends[1], ends[1], ends[1], ends[1]}, FRAME_FDS_MAX}, 0), 0);
    assert_int_equal(frame_send_data(theirs, UINT32_MAX, "a\0b", 3, 0), 0);
    closep(&ends[1]);

    assert_int_equal(frame_receive(ours, 0, 0, &empty), 0);
    assert_true(empty.type == 1 && empty.body.size == 0 && empty.n_fds == 0);
    assert_int_equal(frame_receive(ours, 0, 0, &carrier), 0);
    assert_true(carrier.type == 2 && carrier.n_fds == FRAME_FDS_MAX);
    assert_int_equal(frame_receive(ours, 3, 0, &last), 0);
    assert_true(last.type == UINT32_MAX && last.body.size == 3 && last.n_fds == 0);
    assert_memory_equal(last.body.data, "a\0b", 4);
    assert_int_equal(frame_receive(ours, 3, 0, &last), -ETIMEDOUT);

    assert_int_equal(fcntl(carrier.fds[0], F_GETFD), FD_CLOEXEC);
    assert_int_equal(read(ends[0], &byte, 1), -1);
    frame_done(&carrier);
    assert_int_equal(read(ends[0], &byte, 1), 0);
    closep(&ends[0]);
}

static void test_large_body(void **state) {
    _cleanup_(frame_done) Frame frame = {};
    _cleanup_free_ char *data = xcalloc(LARGE, 1);

    (void)state;
    for (size_t i = 0; i < LARGE; i++)
        data[i] = (char)(i % 251);
    pid_t pid = fork();
    if (pid == 0)
        _exit(frame_send(theirs, &(Frame){7, {data, LARGE}, {STDERR_FILENO}, 1}, LONG) < 0);

    assert_int_equal(frame_receive(ours, LARGE, LONG, &frame), 0);
    assert_true(frame.body.size == LARGE && frame.n_fds == 1);
    assert_memory_equal(frame.body.data, data, LARGE);
    assert_child_succeeds(pid);
    assert_int_equal(frame_send_data(ours, 7, data, LARGE, SHORT), -ETIMEDOUT);
}

static void test_refused_frame_leaves_no_descriptor(void **state) {
    Frame frame = {};
    int ends[2];
    char byte = 'x';

    (void)state;
    assert_int_equal(pipe2(ends, O_NONBLOCK), 0);
    assert_int_equal(frame_send(theirs, &(Frame){1, {&byte, 1}, {ends[1]}, 1}, 0), 0);
    closep(&ends[1]);
    assert_int_equal(frame_receive(ours, 0, 0, &frame), -EFBIG);
    assert_int_equal(read(ends[0], &byte, 1), 0);
    closep(&ends[0]);
}

static void test_cut_at_every_byte(void **state) {
    const uint32_t whole[] = {1, sizeof(uint32_t), 42};
    Frame frame = {};

    for (size_t n = 0; n < sizeof whole; n++) {
        assert_int_equal(connect_pair(state), 0);
        assert_int_equal(write_all(theirs, whole, n), 0);
        closep(&theirs);
        assert_int_equal(frame_receive(ours, LARGE, LONG, &frame), -ECONNRESET);
        assert_null(frame.body.data);
    }
    assert_int_equal(frame_send_data(ours, 1, NULL, 0, LONG), -EPIPE);
}

/* Each byte comes well within the patience, but not all of them. */
static void test_patience_is_for_the_whole_frame(void **state) {
    const uint32_t head[] = {1, 1000};
    Frame frame = {};

    (void)state;
    assert_int_equal(write_all(theirs, head, sizeof head), 0);
    pid_t pid = fork();
    if (pid == 0) {
        closep(&ours);
        while (send(theirs, "x", 1, MSG_NOSIGNAL) > 0)
            sleep_usec(SHORT / 10);
        _exit(EXIT_SUCCESS);
    }

    assert_int_equal(frame_receive(ours, LARGE, SHORT, &frame), -ETIMEDOUT);
    closep(&ours);
    assert_child_succeeds(pid);
}

static void test_listener_replaces_the_old_one(void **state) {
    char directory[] = "/tmp/test-frame.XXXXXX";

    (void)state;
    assert_non_null(mkdtemp(directory));
    _cleanup_free_ char *path = xasprintf("%s/socket", directory), *too_long = xasprintf("%s%0108i", path, 0);
    assert_int_equal(socket_connect(path), -ENOENT);
    assert_int_equal(socket_listen(too_long), -ENAMETOOLONG);

    _cleanup_close_ int old = socket_listen(path), listener = socket_listen(path), client = socket_connect(path);
    assert_true(old >= 0 && listener >= 0 && client >= 0);
    assert_int_equal(fcntl(listener, F_SETFL, O_NONBLOCK), 0);
    _cleanup_close_ int connection = accept(listener, NULL, NULL);
    assert_true(connection >= 0);

    assert_int_equal(unlink(path), 0);
    assert_int_equal(rmdir(directory), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(test_frames_stay_apart, connect_pair),
        cmocka_unit_test_setup(test_large_body, connect_pair),
        cmocka_unit_test_setup(test_refused_frame_leaves_no_descriptor, connect_pair),
        cmocka_unit_test(test_cut_at_every_byte),
        cmocka_unit_test_setup(test_patience_is_for_the_whole_frame, connect_pair),
        cmocka_unit_test(test_listener_replaces_the_old_one),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
