/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The jobs that one viewer may see. Every answer starts here, so this is where users are kept apart. */

#include "crontab/host.h"
#include "state/store.h"

typedef struct Viewer {
    uid_t uid;
    const char *name; /* NULL for one who sees whatever this process can read */
} Viewer;

/* A line of a system crontab is the admin's, even if it runs as the viewer: they may watch it, but not act on it. */
bool viewer_sees(const Viewer *viewer, const char *user);
bool viewer_may_read(const Viewer *viewer, const Source *source);
bool viewer_owns(const Viewer *viewer, const Source *source);

typedef struct Roster {
    Job **jobs; /* a command that the viewer may not read is empty */
    size_t n_jobs;
    bool scheduled; /* from the job store; otherwise from the crontabs */
    Host *host;     /* has no crontabs if `scheduled` */
    StoredJob **stored;
    size_t n_stored;
    int store_fd; /* holds the lock, so that no name moves */
} Roster;

#define ROSTER_EMPTY ((Roster){.store_fd = -1})

typedef enum RosterUse {
    ROSTER_READ, /* the crontabs stand in where crontimer has scheduled nothing */
    ROSTER_ACT,  /* only scheduled jobs count */
} RosterUse;

/* These report their own failure, and return an exit status. The jobs that `wanted` does not fit may be left
 * out. */
int roster_load(Roster *roster, const Viewer *viewer, RosterUse use, const char *wanted);
int roster_find(const Roster *roster, const char *text, const Job **ret);
/* Also refuses a job that the viewer may not act on. */
int roster_find_own(const Roster *roster, const Viewer *viewer, const char *text, const Job **ret);
void roster_done(Roster *roster);

/* NULL unless the roster is `scheduled`. */
const Arming *roster_arming(const Roster *roster, const Job *job);
