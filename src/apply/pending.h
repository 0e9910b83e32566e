/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Work that has been asked for and is not done yet. It is noted in /run before it is begun, and the note goes only when
 * it is done, so a pass that fails or is killed leaves the next one just what remains. */

#include "base/clock.h"
#include "base/map.h"

/* Of one job. */
typedef struct Pending {
    bool due;     /* its timer is to be started, and then whatever that has missed */
    bool boot;    /* so is what a boot starts: an @reboot job, or a catch-up */
    time_t since; /* starts after this may have been missed */
} Pending;

typedef struct Markers {
    bool start_all;      /* also timers that were there before and are not running */
    time_t handover;     /* or 0 */
    bool booting;        /* no pass of this boot has been through */
    char **boot_paths;   /* else: the crontabs and directories that none has been able to read */
    bool boot_jobs_done; /* by another cron */
    Map pending;         /* by the job's name */
    Pending *storage;
} Markers;

/* For `--start`. */
int markers_ask_start_all(void);

int markers_load(Markers *ret);
void markers_done(Markers *markers);
/* Once each job has its own note. The boot goes on for those of `unread` that it covers. */
int markers_use_up(const Markers *markers, char *const *unread);

/* Whether `path` is one of `paths`, or in one of them. */
bool path_is_among(const char *path, char *const *paths);

static inline bool markers_boot_covers(const Markers *markers, const char *path) {
    return markers->booting || path_is_among(path, markers->boot_paths);
}

int pending_note(const char *name, const Pending *pending);
void pending_clear(const char *name);
