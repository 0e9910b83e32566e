/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The timers of a host, read from its unit directories by the rules of systemd.unit(5). No manager is asked, so that a
 * tree under --root gives the same answers. */

#include "base/map.h"
#include "systemd/unit-file.h"

typedef struct HostTimers {
    const char *root; /* may be NULL */
    int root_fd;
    char **directories;  /* the first wins */
    char *configuration; /* the one that an admin writes to */
    char **enabled;      /* sorted, by their true names */
    char **aliases;      /* ALIAS=NAME */
} HostTimers;

/* For the system's manager, or for the caller's own. */
int host_timers_load(const char *root, bool user, HostTimers *ret);
void host_timers_done(HostTimers *timers);

/* The name that an alias stands for, or `name`. */
const char *host_timers_true_name(const HostTimers *timers, const char *name);

typedef struct TimerFiles {
    char *path;          /* of its unit file */
    char **drop_ins;     /* in the order in which they apply */
    UnitEntries entries; /* of them all */
    bool ours;
    bool masked;
    char *unreadable; /* the file that an error is about */
} TimerFiles;

/* -ENOENT if there is no such timer, or if it is masked. `files` needs timer_files_done() in any case. */
int host_timers_read(const HostTimers *timers, const char *name, TimerFiles *files);
void timer_files_done(TimerFiles *files);

/* Opens a host's path, with its links kept below the root. */
int host_timers_open(const HostTimers *timers, const char *path, int flags);
