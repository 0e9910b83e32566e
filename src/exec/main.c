/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* crontimer-exec: the main process in the service of a job with settings. It has the service's user and sandbox, needs
 * no privilege and opens nothing that it could not do without. PID 1 has connected its standard input to the
 * supervisor. */

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/exit-status.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/process.h"
#include "base/strv.h"
#include "base/text.h"
#include "config.h"
#include "ipc/keeper.h"
#include "ipc/launch.h"
#include "selinux/kernel.h"

static bool is_listed(const char *variable, char *const *list) {
    STRV_FOREACH(entry, list) {
        const char *rest = startswith(variable, *entry);

        if (rest && *rest == (strchr(*entry, '=') ? '\0' : '='))
            return true;
    }
    return false;
}

static void merge_variables(Launch *launch) {
    _cleanup_(strv_freep) char **crons = TAKE_PTR(launch->parts[LAUNCH_VARIABLES]);

    STRV_FOREACH(variable, crons)
        if (!is_listed(*variable, launch->parts[LAUNCH_UNSET]))
            env_put(&launch->parts[LAUNCH_VARIABLES], *variable);
    STRV_FOREACH(variable, environ)
        if (!is_listed(*variable, launch->parts[LAUNCH_IGNORED]))
            env_put(&launch->parts[LAUNCH_VARIABLES], *variable);
}

/* What PAM has set on the session, and only a process itself can set. A login uid can be set once without privilege. */
static void join_session(char *const *options) {
    const char *mask = env_get(options, LAUNCH_OPTION_UMASK), *uid = env_get(options, LAUNCH_OPTION_LOGIN_UID);
    _cleanup_close_ int fd = uid ? open("/proc/self/loginuid", O_WRONLY | O_CLOEXEC) : -1;

    if (fd >= 0)
        (void)write_all(fd, uid, strlen(uid));
    if (mask)
        (void)umask((mode_t)strtoul(mask, NULL, 8));
    if (env_get(options, LAUNCH_OPTION_NO_NEW_PRIVILEGES))
        (void)prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
}

static void take_context(const char *context, int errors) {
    int r = context ? selinux_set_exec_context(context) : 0;

    if (r < 0) {
        (void)dprintf(errors, "crontimer: cannot set the job's SELinux context through /proc: %s\n", strerror(-r));
        _exit(126);
    }
}

static pid_t spawn_shell(Keeper *keeper, unsigned child, const int *fds, const char *text, size_t size) {
    _cleanup_(launch_done) Launch launch = {};

    if (child != KEEPER_SHELL || launch_decode(text, size, &launch) < 0)
        return log_failure(EBADMSG, "The supervisor is of another version of crontimer.");

    char *const *options = launch.parts[LAUNCH_OPTIONS];
    keeper->signalled_alone = env_get(options, LAUNCH_OPTION_SIGNALLED_ALONE);

    pid_t pid = fork();
    if (pid != 0)
        return pid < 0 ? log_errno(errno, "Cannot fork") : pid;

    (void)process_begin_session(env_get(options, LAUNCH_OPTION_GIVES_WAY));
    join_session(options);
    take_context(env_get(options, LAUNCH_OPTION_SELINUX_CONTEXT), fds[1]);
    merge_variables(&launch);
    launch_execute(&launch, (int[]){fds[0], env_get(options, LAUNCH_OPTION_OWN_OUTPUT) ? STDOUT_FILENO : fds[1],
                                    env_get(options, LAUNCH_OPTION_OWN_ERRORS) ? STDERR_FILENO : fds[2]});
}

int main(int argc, char **argv) {
    static const char usage[] = "Usage: crontimer-exec\nsystemd runs this. To run a job now, use: crontimer run JOB";
    _cleanup_(frame_done) Frame first = {};

    if (argc == 2 && word_in(argv[1], "-h --help --version")) {
        (void)puts(streq(argv[1], "--version") ? "crontimer-exec " PROJECT_VERSION : usage);
        return EXIT_SUCCESS;
    }
    if (argc != 1) {
        (void)fprintf(stderr, "%s\n", usage);
        return 2;
    }

    if (frame_receive(STDIN_FILENO, 0, NEVER, &first) < 0 || first.type != KEEPER_CHANNEL || first.n_fds != 1) {
        log_error("No supervisor has a run for this service. To run the job now, use crontimer run.");
        return EXIT_NOT_RUN;
    }
    return keeper_serve(&(Keeper){.channel = TAKE_FD(first.fds[0]), .spawn = spawn_shell, .is_main = true},
                        &(Buffer){});
}
