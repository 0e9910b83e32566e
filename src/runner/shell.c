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
#include "base/strv.h"
#include "base/text.h"
#include "crontab/command.h"
#include "runner/shell.h"

Launch shell_launch(const Job *job, char **environment) {
    /* anacron only passes SHELL on. */
    bool anacron = job->source.format == FORMAT_ANACRON;
    const char *shell = anacron ? "/bin/sh" : env_get(environment, "SHELL");
    _cleanup_free_ char *command = command_for_shell(job->command, shell);
    Launch launch = {.parts[LAUNCH_VARIABLES] = environment};

    strv_extend(&launch.parts[LAUNCH_ARGUMENTS], WORDS(shell, "-c", command));
    strv_extend(&launch.parts[LAUNCH_DIRECTORIES], WORDS(anacron ? "/" : LAUNCH_HOME));
    if (job->source.dialect == DIALECT_DEBIAN)
        strv_extend(&launch.parts[LAUNCH_DIRECTORIES], WORDS("/var/spool/cron", "/"));
    return launch;
}

void shell_launch_visit(Launch *launch, const Buffer *visit) {
    _cleanup_(strv_freep) char **own = TAKE_PTR(launch->parts[LAUNCH_ARGUMENTS]), **words = NULL;
    char ***arguments = &launch->parts[LAUNCH_ARGUMENTS];
    size_t n = 0;

    for (const char *word = strchr(visit->data, '\0') + 1; word < visit->data + visit->size; word += strlen(word) + 1)
        ARRAY_APPEND(words, n, xstrdup(word));
    ARRAY_APPEND(words, n, NULL);

    /* One word is a line for the job's shell, as in the crontab. Several are a program and its arguments. */
    if (n == 1)
        strv_extend(arguments, WORDS(own[0]));
    else
        strv_extend(arguments, n == 2 ? WORDS(own[0], "-c") : WORDS("/bin/sh", "-c", "exec \"$@\"", "sh"));
    strv_extend(arguments, (const char *const *)words);

    if (n == 1 && *visit->data)
        env_set(&launch->parts[LAUNCH_VARIABLES], "TERM", visit->data);
    env_set(&launch->parts[LAUNCH_OPTIONS], LAUNCH_OPTION_TERMINAL, "");
}

int shell_open_pipe(int fds[2]) {
    if (pipe2(fds, O_CLOEXEC) < 0)
        return log_errno(errno, "Cannot create a pipe");
    /* Its only name is below /proc/PID/fd, which is closed to other users. */
    (void)fchmod(fds[0], 0666);
    return 0;
}

/* The pipe is made to hold all of it, so that nobody has to feed a job that may never read. */
int shell_open_input(const Job *job) {
    size_t size = job->input ? strlen(job->input) : 0;
    int fds[2];

    int r = shell_open_pipe(fds);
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

void shell_give_way(pid_t pid) {
    (void)sched_setscheduler(pid, SCHED_IDLE, &(struct sched_param){});
    (void)syscall(SYS_ioprio_set, IOPRIO_WHO_PROCESS, pid, IOPRIO_PRIO_VALUE(IOPRIO_CLASS_IDLE, 0));
}

pid_t shell_spawn(const Job *job, const Account *account, const Launch *launch, const int *fds) {
    pid_t pid = account_fork(account, job->options.batch);
    if (pid != 0)
        return pid;

    if (job->options.batch)
        shell_give_way(0);
    launch_execute(launch, fds);
}
