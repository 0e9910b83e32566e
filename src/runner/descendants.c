/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <signal.h>
#include <systemd/sd-login.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/process.h"
#include "base/strv.h"
#include "base/text.h"
#include "runner/descendants.h"

static int compare_pids(const void *a, const void *b) {
    return ((const Process *)a)->pid - ((const Process *)b)->pid;
}

static bool is_among(pid_t pid, const pid_t *pids, size_t n) {
    FOREACH_ARRAY(other, pids, n)
        if (*other == pid)
            return true;
    return false;
}

static bool shares_unit(pid_t pid, pid_t ancestor) {
    _cleanup_free_ char *ours = NULL, *theirs = NULL;

    return sd_pid_get_unit(ancestor, &ours) >= 0 && sd_pid_get_unit(pid, &theirs) >= 0 && streq(ours, theirs);
}

size_t descendants_signal(pid_t ancestor, int signal, Reach reach, const pid_t *spare, size_t n_spare) {
    _cleanup_(strv_freep) char **names = NULL;
    _cleanup_free_ Process *all = NULL;
    size_t n = 0, signalled = 0;
    Process found;
    uint64_t pid;

    int r = list_directory("/proc", &names);
    if (r < 0)
        log_warning_errno(r, "Cannot list the processes");
    STRV_FOREACH(name, names)
        if (parse_unsigned(*name, INT32_MAX, &pid) >= 0 && process_read((pid_t)pid, &found) >= 0)
            ARRAY_APPEND(all, n, found);
    if (!all || ancestor <= 1)
        return 0;
    qsort(all, n, sizeof(Process), compare_pids);

    FOREACH_ARRAY(process, all, n) {
        const Process *above = process;

        /* The list is no snapshot, so a PID that was reused could close a circle. */
        for (size_t depth = 0; above && above->parent != ancestor && depth < n; depth++)
            above = bsearch(&(Process){.pid = above->parent}, all, n, sizeof(Process), compare_pids);
        if (above && above->parent == ancestor && !is_among(above->pid, spare, n_spare) &&
            (reach == REACH_ALL || !shares_unit(process->pid, ancestor)) && kill(process->pid, signal) >= 0)
            signalled++;
    }
    return signalled;
}
