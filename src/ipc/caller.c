/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/fs.h"
#include "ipc/caller.h"

#define USEC_PER_EDIT USEC_PER_SEC
/* The bytes after it stand for connections. */
#define EDIT_LOCK_BYTE 0

int caller_uid(int connection, uid_t *ret) {
    struct ucred credentials;

    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &credentials, &(socklen_t){sizeof credentials}) < 0)
        return -errno;
    *ret = credentials.uid;
    return 0;
}

static int lock_byte(int fd, int command, short type, off_t byte) {
    return fcntl(fd, command, &(struct flock){.l_type = type, .l_start = byte, .l_len = 1}) < 0 ? -errno : 0;
}

int quota_take_connection(const char *prefix, uid_t uid, unsigned max, int *ret_fd) {
    _cleanup_free_ char *path = xasprintf("%s%u", prefix, uid);
    _cleanup_close_ int fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (fd < 0)
        return -errno;

    for (unsigned place = 1; place <= max; place++)
        if (lock_byte(fd, F_SETLK, F_WRLCK, EDIT_LOCK_BYTE + place) >= 0) {
            *ret_fd = TAKE_FD(fd);
            return 0;
        }
    return QUOTA_SPENT;
}

/* Each edit is a second of debt. The file holds the instant at which all of it will have been paid. */
static int add_debt(int fd, unsigned burst) {
    usec_t now = monotonic_now(), paid = 0;

    if (pread(fd, &paid, sizeof paid, 0) < 0)
        return -errno;
    paid = MAX(paid, now) + USEC_PER_EDIT;
    if (paid - now > burst * USEC_PER_EDIT)
        return QUOTA_SPENT;
    return pwrite(fd, &paid, sizeof paid, 0) < 0 ? -errno : 0;
}

int quota_take_edit(int fd, unsigned burst) {
    int r = lock_byte(fd, F_SETLKW, F_WRLCK, EDIT_LOCK_BYTE);
    if (r < 0)
        return r;

    r = add_debt(fd, burst);
    (void)lock_byte(fd, F_SETLK, F_UNLCK, EDIT_LOCK_BYTE);
    return r;
}
