/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <systemd/sd-login.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/strv.h"
#include "base/text.h"
#include "runner/descendants.h"

typedef struct Process {
    pid_t pid, parent;
} Process;

static int read_process(const char *name, Process *ret) {
    _cleanup_free_ char *path = xasprintf("/proc/%s/stat", name);
    _cleanup_(buffer_done) Buffer text = {};
    uint64_t pid;

    if (parse_unsigned(name, INT32_MAX, &pid) < 0 || read_file_at(AT_FDCWD, path, READ_CHUNK, &text) < 0)
        return -ESRCH;

    /* "PID (NAME) STATE PARENT ...", where the name may hold anything. */
    const char *name_end = strrchr(text.data, ')');
    if (!name_end || strlen(name_end) < strlen(") S 1"))
        return -ESRCH;
    *ret = (Process){(pid_t)pid, (pid_t)strtol(name_end + strlen(") S "), NULL, 10)};
    return 0;
}

static int compare_pids(const void *a, const void *b) {
    return ((const Process *)a)->pid - ((const Process *)b)->pid;
}

static bool is_among(pid_t pid, const pid_t *pids, size_t n) {
    FOREACH_ARRAY(other, pids, n)
        if (*other == pid)
            return true;
    return false;
}

static bool shares_unit(pid_t pid) {
    _cleanup_free_ char *ours = NULL, *theirs = NULL;

    return sd_pid_get_unit(0, &ours) >= 0 && sd_pid_get_unit(pid, &theirs) >= 0 && streq(ours, theirs);
}

size_t descendants_signal(int signal, Reach reach, const pid_t *spare, size_t n_spare) {
    _cleanup_(strv_freep) char **names = NULL;
    _cleanup_free_ Process *all = NULL;
    size_t n = 0, signalled = 0;
    pid_t self = getpid();
    Process found;

    int r = list_directory("/proc", &names);
    if (r < 0)
        log_warning_errno(r, "Cannot list the processes");
    STRV_FOREACH(name, names)
        if (read_process(*name, &found) >= 0)
            ARRAY_APPEND(all, n, found);
    if (!all)
        return 0;
    qsort(all, n, sizeof(Process), compare_pids);

    FOREACH_ARRAY(process, all, n) {
        const Process *ancestor = process;

        /* The list is no snapshot, so a PID that was reused could close a circle. */
        for (size_t depth = 0; ancestor && ancestor->parent != self && depth < n; depth++)
            ancestor = bsearch(&(Process){.pid = ancestor->parent}, all, n, sizeof(Process), compare_pids);
        if (ancestor && ancestor->parent == self && !is_among(ancestor->pid, spare, n_spare) &&
            (reach == REACH_ALL || !shares_unit(process->pid)) && kill(process->pid, signal) >= 0)
            signalled++;
    }
    return signalled;
}
