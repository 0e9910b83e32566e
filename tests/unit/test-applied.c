/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whether a runner can tell that its crontab has changed since the last pass of `apply`. */

#include <sys/wait.h>

#include "base/paths.h"
#include "job-support.h"

/* The notes go to the working directory, which is a new one for each test. */
#undef RUNTIME_DIR
#define RUNTIME_DIR "."
#include "state/applied.c" /* NOLINT(bugprone-suspicious-include) */

static int enter_scratch(void **state) {
    *state = scratch_new();
    scratch_put(*state, "/crontab", "* * * * * root old\n");
    return chdir(*state) < 0 ? -1 : mkdir(APPLIED_DIR, 0700);
}

static int leave_scratch(void **state) {
    scratch_remove((char **)state);
    return chdir("/");
}

static void apply(const char *path) {
    SnapshotFile file = {.copy = {.path = xstrdup(path), .kind = COPY_OF_FINISHED_FILE}};

    file_copies_make((FileCopy *[]){&file.copy}, 1, /* root= */ NULL, 60 * USEC_PER_SEC);
    file.seen = file.copy.facts;
    applied_note(&(Snapshot){.files = (SnapshotFile *[]){&file}, .n_files = 1});
    file_copy_done(&file.copy);
}

static int begin_edit(void) {
    static const char line[] = "* * * * * root new\n";

    sleep_usec(20 * USEC_PER_MSEC); /* a file's times go by the kernel's tick */
    int fd = open("crontab", O_WRONLY | O_TRUNC | O_CLOEXEC);
    assert_int_equal(write_all(fd, line, strlen(line)), 0);
    return fd;
}

TEST(an_edit_or_a_removal_shows_until_the_next_pass) {
    apply("crontab");
    assert_true(crontab_is_applied("crontab"));
    (void)close(begin_edit());
    assert_false(crontab_is_applied("crontab"));
    apply("crontab");
    assert_true(crontab_is_applied("crontab"));
    assert_int_equal(unlink("crontab"), 0);
    assert_false(crontab_is_applied("crontab"));
}

/* Closing changes none of the file's times. */
TEST(a_file_that_a_pass_found_open_counts_as_edited_once_it_is_closed) {
    apply("crontab");
    int writer = begin_edit();

    apply("crontab");
    assert_true(crontab_is_applied("crontab"));
    (void)close(writer);
    assert_false(crontab_is_applied("crontab"));
    apply("crontab");
    assert_true(crontab_is_applied("crontab"));
}

TEST(an_edit_behind_a_link_shows) {
    assert_int_equal(symlink("crontab", "link"), 0);
    apply("link");
    assert_true(crontab_is_applied("link"));
    (void)close(begin_edit());
    assert_false(crontab_is_applied("link"));
}

TEST(a_runner_asks_for_a_pass_and_waits_for_it) {
    int writer = begin_edit();

    apply("crontab");
    (void)close(writer);

    pid_t pid = fork();
    if (pid == 0) {
        for (int try = 0; try < 100 && access(APPLY_WANTED_FLAG, F_OK) < 0; try++)
            sleep_usec(100 * USEC_PER_MSEC);
        sleep_usec(100 * USEC_PER_MSEC);
        apply("crontab");
        _exit(EXIT_SUCCESS);
    }
    crontab_await_apply("crontab");
    assert_true(crontab_is_applied("crontab"));
    assert_int_equal(waitpid(pid, NULL, 0), pid);
}

#define IN_SCRATCH(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(an_edit_or_a_removal_shows_until_the_next_pass),
        IN_SCRATCH(a_file_that_a_pass_found_open_counts_as_edited_once_it_is_closed),
        IN_SCRATCH(an_edit_behind_a_link_shows),
        IN_SCRATCH(a_runner_asks_for_a_pass_and_waits_for_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
