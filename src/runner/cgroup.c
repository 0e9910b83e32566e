/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <systemd/sd-login.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "runner/cgroup.h"

int cgroup_open(pid_t pid, const char *file, int flags) {
    _cleanup_free_ char *cgroup = NULL;

    int r = sd_pid_get_cgroup(pid, &cgroup);
    if (r < 0)
        return r;

    _cleanup_free_ char *path = xasprintf("/sys/fs/cgroup%s/%s", cgroup, file);
    int fd = open(path, flags | O_CLOEXEC);
    return fd < 0 ? -errno : fd;
}

bool cgroup_had_oom_kill(pid_t pid) {
    _cleanup_close_ int fd = cgroup_open(pid, "memory.events", O_RDONLY);
    _cleanup_(buffer_done) Buffer events = {};

    return fd >= 0 && read_all(fd, READ_CHUNK, &events) >= 0 && strstr(events.data, "\noom_kill ") &&
           !strstr(events.data, "\noom_kill 0\n");
}
