/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/ioprio.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/process.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/command.h"
#include "runner/shell.h"

/* The pipe is made to hold all of it, so that nobody has to feed a job that may never read. */
static int open_input(const Job *job, const Account *account) {
    size_t size = job->input ? strlen(job->input) : 0;
    int fds[2];

    int r = pipe_for_account(account, fds);
    if (r < 0)
        return r;

    if (size > PIPE_BUF && fcntl(fds[1], F_SETPIPE_SZ, (int)size) < 0)
        r = -errno;
    else
        r = write_all(fds[1], job->input, size);
    closep(&fds[1]);
    if (r >= 0)
        return fds[0];
    closep(&fds[0]);
    return log_errno(r, "Cannot pass on the job's input");
}

/* As the user, whom a home on NFS may let in where it keeps out root. */
static void enter_home(const Job *job, const char *home) {
    if (chdir(job->source.format == FORMAT_ANACRON ? "/" : home) >= 0)
        return;
    if (job->source.dialect == DIALECT_DEBIAN && (chdir("/var/spool/cron") >= 0 || chdir("/") >= 0))
        return;
    (void)log_errno(errno, "%s is not run: cannot enter the home directory %s", job->name, home);
    _exit(EXIT_FAILURE);
}

static void give_way_to_others(void) {
    (void)sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){});
    (void)syscall(SYS_ioprio_set, IOPRIO_WHO_PROCESS, 0, IOPRIO_PRIO_VALUE(IOPRIO_CLASS_IDLE, 0));
}

pid_t shell_spawn(const Job *job, const Account *account, char *const *environment, int output) {
    /* anacron only passes SHELL on. */
    const char *shell = job->source.format == FORMAT_ANACRON ? "/bin/sh" : env_get(environment, "SHELL");
    _cleanup_free_ char *command = command_for_shell(job->command, shell);
    _cleanup_close_ int input = open_input(job, account);

    pid_t pid = input < 0 ? input : account_fork(account);
    if (pid != 0)
        return pid;

    enter_home(job, env_get(environment, "HOME"));
    if (job->options.batch)
        give_way_to_others();
    process_execute((const char *const[]){shell, "-c", command, NULL}, environment, (int[]){input, output, output}, 3);
}
