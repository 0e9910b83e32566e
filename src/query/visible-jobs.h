/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The jobs that one viewer may see. Every answer starts here, so this is where users are kept apart. */

#include "crontab/host.h"
#include "state/store.h"

typedef struct Viewer {
    uid_t uid;
    const char *name; /* NULL for one who sees whatever this process can read */
    const char *root; /* NULL for this host */
    Dialect dialect;
} Viewer;

/* A line of a system crontab is the admin's, even if it runs as the viewer: they may watch it, but not act on it. */
bool viewer_sees(const Viewer *viewer, const char *user);
bool viewer_may_read(const Viewer *viewer, const Source *source);
bool viewer_owns(const Viewer *viewer, const Source *source);

typedef struct VisibleJobs {
    Job **jobs; /* a command that the viewer may not read is empty */
    size_t n_jobs;
    bool scheduled; /* from the job store; otherwise from the crontabs */
    Host *host;     /* has no crontabs if `scheduled` */
    StoredJob **stored;
    size_t n_stored;
    int store_fd; /* holds the lock, so that no name moves */
} VisibleJobs;

#define VISIBLE_JOBS_EMPTY ((VisibleJobs){.store_fd = -1})

typedef enum JobsUse {
    JOBS_TO_READ,    /* the crontabs stand in where crontimer has scheduled nothing */
    JOBS_TO_CONTROL, /* only scheduled jobs count */
} JobsUse;

/* These report their own failure, and return an exit status. The jobs that `wanted` does not fit may be left
 * out. */
int visible_jobs_load(VisibleJobs *visible, const Viewer *viewer, JobsUse use, const char *wanted);
/* As find_job(), but refuses a job that the viewer may not act on. */
int visible_jobs_find_own(const VisibleJobs *visible, const Viewer *viewer, const char *text, const Job **ret);
void visible_jobs_done(VisibleJobs *visible);

/* NULL unless the jobs are `scheduled`. */
const Arming *visible_jobs_arming(const VisibleJobs *visible, const Job *job);
