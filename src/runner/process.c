/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/log.h"
#include "runner/process.h"

#define ARRANGED_MAX 8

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
