/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/fs.h"
#include "selinux/kernel.h"

SelinuxMode selinux_mode(void) {
    _cleanup_close_ int fd = open("/sys/fs/selinux/enforce", O_RDONLY | O_CLOEXEC);
    char digit;

    if (fd < 0 && errno == ENOENT)
        return SELINUX_OFF;
    return fd >= 0 && read(fd, &digit, 1) == 1 && digit == '0' ? SELINUX_PERMISSIVE : SELINUX_ENFORCING;
}

int selinux_set_exec_context(const char *context) {
    _cleanup_close_ int fd = open("/proc/thread-self/attr/exec", O_WRONLY | O_CLOEXEC);

    return fd < 0 || write(fd, context ?: "", context ? strlen(context) : 0) < 0 ? -errno : 0;
}
