/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <signal.h>
#include <sys/wait.h>

#include "base/strv.h"
#include "job-support.h"
#include "runner/environment.h"
#include "runner/shell.h"

#define NOBODY 65534

static int run_job(const char *text, Dialect dialect, const Account *account, Buffer *output) {
    _cleanup_(crontab_freep) Crontab *crontab = parse_as(text, FORMAT_USER, dialect);
    _cleanup_(launch_done) Launch launch = shell_launch(crontab->jobs, environment_of_session(crontab->jobs, account));
    _cleanup_close_ int input = shell_open_input(crontab->jobs);
    int fds[2], status = 0;

    crontab->jobs->name = "cron-test";
    assert_int_equal(shell_open_pipe(fds), 0);
    pid_t pid = shell_spawn(crontab->jobs, account, &launch, (int[]){input, fds[1], fds[1]});
    closep(&fds[1]);
    assert_int_equal(read_all(fds[0], 1 << 20, output), 0);
    closep(&fds[0]);
    assert_int_equal(waitpid(pid, &status, 0), pid);
    return WEXITSTATUS(status);
}

static void expect(const char *text, Dialect dialect, int status, const char *part) {
    _cleanup_(buffer_done) Buffer output = {};
    Account account = own_account();

    assert_int_equal(run_job(text, dialect, &account, &output), status);
    assert_contains(output.data, part);
}

TEST(no_descriptor_is_inherited) {
    _cleanup_close_ int low = open("/dev/null", O_RDONLY), high = fcntl(low, F_DUPFD, 200);

    assert_true(high >= 200);
    expect("@daily echo -n '['; ls -m /proc/$$/fd; true\n", DIALECT_DEBIAN, 0, "[0, 1, 2\n");
}

TEST(no_signal_is_blocked_or_ignored) {
    sigset_t all, before;

    (void)sigfillset(&all);
    (void)sigprocmask(SIG_BLOCK, &all, &before);
    (void)signal(SIGHUP, SIG_IGN);
    (void)signal(SIGPIPE, SIG_IGN);
    /* The last digits only: the C library keeps signals 32 and 33 to itself. */
    expect("SHELL=/bin/bash\n@daily exec grep -cE '^Sig(Blk|Ign):.*0000000$' /proc/self/status\n", DIALECT_DEBIAN, 0,
           "2\n");
    (void)sigprocmask(SIG_SETMASK, &before, NULL);
}

TEST(the_job_and_the_runner_share_no_variables) {
    assert_int_equal(setenv("OF_THE_RUNNER", "1", 1), 0);
    expect("LD_LIBRARY_PATH=/of/the/job\n@daily echo \"[$LD_LIBRARY_PATH $OF_THE_RUNNER]\"\n", DIALECT_CRONIE, 0,
           "[/of/the/job ]");
    assert_string_not_equal(getenv("LD_LIBRARY_PATH") ?: "", "/of/the/job");
}

TEST(nothing_runs_if_the_user_cannot_be_taken_on) {
    /* Root can become anyone, so the test steps down for its length. */
    bool root = getuid() == 0;
    assert_true(!root || setresuid(NOBODY, NOBODY, 0) == 0);

    Account other_user = own_account(), other_group = own_account();
    _cleanup_(buffer_done) Buffer output = {};

    other_user.uid--;
    other_group.gid += 7;
    int statuses[] = {run_job("@daily echo ran\n", DIALECT_DEBIAN, &other_user, &output),
                      run_job("@daily echo ran\n", DIALECT_DEBIAN, &other_group, &output)};

    assert_true(!root || setresuid(0, 0, 0) == 0);
    assert_string_equal(output.data, "");
    assert_int_equal(statuses[0], 217);
    assert_int_equal(statuses[1], 217);
}

TEST(a_job_needs_its_user_and_a_file_of_theirs_or_roots) {
    _cleanup_(crontab_freep) Crontab *crontab = parse_user("@daily true\n");
    _cleanup_(account_done) Account unknown = {}, anothers = {};
    Job *job = crontab->jobs;

    job->user = "no such user";
    assert_int_equal(account_look_up(&unknown, job), -EPERM);
    assert_string_equal(unknown.refusal, "there is no user no such user");

    job->user = "root";
    job->source.owner = NOBODY;
    assert_int_equal(account_look_up(&anothers, job), -EPERM);
    assert_string_equal(anothers.refusal, "/spool/alice belongs to neither root nor root");
}

TEST(batch_jobs_give_way) {
    expect("BATCH=yes\n@daily ionice; chrt -p $$\n", DIALECT_DEBIAN, 0, "SCHED_IDLE");
    expect("BATCH=yes\n@daily ionice\n", DIALECT_DEBIAN, 0, "idle\n");
}

TEST(input_larger_than_a_pipe_needs_no_reader) {
    _cleanup_free_ char *reading = xasprintf("@daily wc -c%%%0100000i\n", 0),
                        *deaf = xasprintf("@daily echo done%%%0100000i\n", 0);

    expect(reading, DIALECT_DEBIAN, 0, "100001\n");
    expect(deaf, DIALECT_DEBIAN, 0, "done\n");
}

TEST(a_missing_home_or_shell) {
    expect("HOME=/missing\n@daily echo ran\n", DIALECT_DEBIAN, 0, "ran\n");

    _cleanup_(buffer_done) Buffer output = {};
    Account account = own_account();
    assert_int_equal(run_job("HOME=/missing\n@daily echo ran\n", DIALECT_CRONIE, &account, &output), 1);
    assert_int_equal(output.size, 0);
    expect("SHELL=/missing\n@daily echo ran\n", DIALECT_DEBIAN, 127, "cannot execute /missing");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_descriptor_is_inherited),
        cmocka_unit_test(no_signal_is_blocked_or_ignored),
        cmocka_unit_test(the_job_and_the_runner_share_no_variables),
        cmocka_unit_test(nothing_runs_if_the_user_cannot_be_taken_on),
        cmocka_unit_test(a_job_needs_its_user_and_a_file_of_theirs_or_roots),
        cmocka_unit_test(batch_jobs_give_way),
        cmocka_unit_test(input_larger_than_a_pipe_needs_no_reader),
        cmocka_unit_test(a_missing_home_or_shell),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
