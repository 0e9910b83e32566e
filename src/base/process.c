/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/process.h"

/* The kernel takes one such change in that time from all unprivileged processes together. */
#define AUTOGROUP_PAUSE (100 * USEC_PER_MSEC)
#define AUTOGROUP_TRIES 50

#define ARRANGED_MAX 8
/* None of our processes has this many descriptors when it first logs. */
#define LOG_SOCKET_MAX 31
/* A PID that is reused during the walk could close a circle. */
#define ANCESTORS_MAX 4096

int process_read(pid_t pid, Process *ret) {
    _cleanup_free_ char *path = xasprintf("/proc/%i/stat", pid);
    _cleanup_(buffer_done) Buffer text = {};

    /* "PID (NAME) STATE PARENT ...", where the name may hold anything. */
    const char *field = read_file_at(AT_FDCWD, path, READ_CHUNK, &text) < 0 ? NULL : strrchr(text.data, ')');
    if (!field || strlen(field) < strlen(") S 1"))
        return -ESRCH;

    *ret = (Process){.pid = pid, .state = field[2], .parent = (pid_t)strtol(field + strlen(") S "), NULL, 10)};
    for (int number = 2; field && number < 22; number++)
        field = strchr(field + 1, ' ');
    ret->birth = field ? strtoull(field, NULL, 10) : 0;
    return 0;
}

bool process_descends_from(pid_t pid, pid_t ancestor) {
    Process process = {.parent = pid};

    for (int depth = 0; depth < ANCESTORS_MAX && process.parent > 1 && process_read(process.parent, &process) >= 0;
         depth++)
        if (process.parent == ancestor)
            return true;
    return false;
}

void close_inherited(const int *keep, size_t n_keep) {
    int last = LOG_SOCKET_MAX;

    FOREACH_ARRAY(other, keep, n_keep)
        last = MAX(last, *other);
    closefrom(last + 1);

    for (int fd = STDERR_FILENO + 1; fd <= last; fd++) {
        bool kept = false;
        int type = 0;

        FOREACH_ARRAY(other, keep, n_keep)
            kept |= *other == fd;
        if (!kept && (getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type}) < 0 ? errno != EBADF
                                                                                                : type != SOCK_DGRAM))
            (void)close(fd);
    }
}

int process_begin_session(bool gives_way) {
    if (setsid() < 0)
        return -errno;

    _cleanup_close_ int fd = gives_way ? open("/proc/self/autogroup", O_WRONLY | O_CLOEXEC) : -1;
    for (int try = 0; fd >= 0 && try < AUTOGROUP_TRIES && write(fd, "19", 2) < 0 && errno == EAGAIN; try++)
        sleep_usec(AUTOGROUP_PAUSE);
    return 0;
}

int signals_open(const int *signals) {
    sigset_t set;

    (void)sigemptyset(&set);
    for (; *signals != 0; signals++)
        (void)sigaddset(&set, *signals);

    int fd = sigprocmask(SIG_BLOCK, &set, NULL) < 0 ? -1 : signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
    return fd < 0 ? log_errno(errno, "Cannot watch for signals") : fd;
}

int signals_read(int fd) {
    struct signalfd_siginfo info;

    return read(fd, &info, sizeof info) == sizeof info ? (int)info.ssi_signo : 0;
}

void signals_reset(void) {
    sigset_t none;

    /* Besides those that we ignore, a PAM or NSS module may have left any. */
    for (int number = 1; number < NSIG; number++)
        (void)signal(number, SIG_DFL);
    (void)sigemptyset(&none);
    (void)sigprocmask(SIG_SETMASK, &none, NULL);
}

static int descriptors_arrange(const int *fds, size_t n) {
    int copies[ARRANGED_MAX];

    if (n > ARRANGED_MAX)
        return -E2BIG;
    /* Out of the way first, since one may sit where another is to go. */
    for (size_t i = 0; i < n; i++) {
        int fd = fds[i] >= 0 ? fds[i] : open("/dev/null", O_RDWR | O_CLOEXEC);

        if (fd < 0 || (copies[i] = fcntl(fd, F_DUPFD_CLOEXEC, (int)n)) < 0)
            return -errno;
    }
    for (size_t i = 0; i < n; i++)
        if (dup2(copies[i], (int)i) < 0)
            return -errno;
    closefrom((int)n);
    return 0;
}

void process_execute(const char *const *argv, char *const *environment, const int *fds, size_t n_fds) {
    int r = descriptors_arrange(fds, n_fds);
    if (r < 0) {
        (void)log_errno(r, "Cannot set up the descriptors for %s", argv[0]);
        _exit(126);
    }

    signals_reset();
    (void)execve(argv[0], (char *const *)argv, environment);
    int status = errno == ENOENT ? 127 : 126;
    (void)dprintf(STDERR_FILENO, "crontimer: cannot execute %s: %m\n", argv[0]);
    _exit(status);
}
