/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/byte-lock.h"
#include "base/macro.h"

int byte_lock_set(int fd, short type, off_t start, off_t length) {
    struct flock lock = {.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length};

    return TEMP_FAILURE_RETRY(fcntl(fd, F_OFD_SETLKW, &lock)) < 0 ? -errno : 0;
}

int byte_lock_try(int fd, short type, off_t start, off_t length) {
    struct flock lock = {.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length};

    return fcntl(fd, F_OFD_SETLK, &lock) < 0 ? -errno : 0;
}

static void interrupt(int signal) {
}

int byte_lock_take_within(int fd, off_t place, unsigned seconds) {
    /* It repeats, in case the first comes before the wait has begun. */
    struct itimerval limit = {.it_value.tv_sec = seconds, .it_interval.tv_sec = 1};
    struct sigaction before;

    if (sigaction(SIGALRM, &(struct sigaction){.sa_handler = interrupt}, &before) < 0)
        return -errno;

    int r = 0;
    if (setitimer(ITIMER_REAL, &limit, NULL) < 0 ||
        fcntl(fd, F_OFD_SETLKW, &(struct flock){.l_type = F_WRLCK, .l_start = place, .l_len = 1}) < 0)
        r = -errno;
    (void)setitimer(ITIMER_REAL, &(struct itimerval){}, NULL);
    (void)sigaction(SIGALRM, &before, NULL);
    return r;
}

off_t byte_lock_find(int fd, off_t start, off_t end) {
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = start, .l_len = end - start};

    return start < end && fcntl(fd, F_OFD_GETLK, &lock) >= 0 && lock.l_type != F_UNLCK ? MAX(lock.l_start, start) : -1;
}

off_t byte_lock_find_first(int fd, off_t start, off_t end) {
    off_t first = -1;

    for (off_t found; (found = byte_lock_find(fd, start, end)) >= 0;)
        first = end = found;
    return first;
}
