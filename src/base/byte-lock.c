/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/byte-lock.h"
#include "base/macro.h"

int byte_lock_set(int fd, short type, off_t start, off_t length) {
    struct flock lock = {.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length};

    return TEMP_FAILURE_RETRY(fcntl(fd, F_OFD_SETLKW, &lock)) < 0 ? -errno : 0;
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
