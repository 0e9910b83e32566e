/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The files of a process's cgroup. Only the unified hierarchy has them. */

#include <stdbool.h>
#include <sys/types.h>

int cgroup_open(pid_t pid, const char *file, int flags);

/* Whether the kernel has killed some process of the cgroup for want of memory. */
bool cgroup_had_oom_kill(pid_t pid);
