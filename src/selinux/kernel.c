/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/text.h"
#include "selinux/kernel.h"

#define LABEL_ATTRIBUTE "security.selinux"
#define LABEL_MAX 256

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

int selinux_label_like(const char *path, const char *model) {
    char present[LABEL_MAX] = "", wanted[LABEL_MAX] = "";

    if (lgetxattr(path, LABEL_ATTRIBUTE, present, sizeof present - 1) < 0 ||
        lgetxattr(model, LABEL_ATTRIBUTE, wanted, sizeof wanted - 1) < 0)
        return -errno;
    /* The first part is the maker's user, which decides nothing. */
    if (streq_ptr(strchr(present, ':'), strchr(wanted, ':')))
        return 0;
    return lsetxattr(path, LABEL_ATTRIBUTE, wanted, strlen(wanted) + 1, 0) < 0 ? -errno : 0;
}
