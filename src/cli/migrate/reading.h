/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* A host's crontabs as the old cron reads them: which files it ignores, and which lines. */

#include "analysis/foreign-job.h"
#include "base/users.h"
#include "crontab/host.h"
#include "query/crons.h"

typedef struct OldFile {
    Crontab *crontab; /* in the old cron's dialect; NULL if it is not read */
    char *ignored;    /* why none of its jobs runs, or NULL */
} OldFile;

typedef struct OldHost {
    const Cron *cron;
    const Host *host;
    const Scheduler *scheduler;
    bool lsb_names;
    Users *users;
    OldFile **files;
    size_t n_files;
    Map files_by_path;
} OldHost;

/* `host` holds the same files as we read them. */
OldHost old_host_load(const Cron *cron, const Host *host);
void old_host_done(OldHost *old);

/* Why the old cron never runs this job of a file that it reads, or NULL. */
char *old_job_refusal(const OldHost *old, const Job *job);

/* Whether the line of this error is malformed for a cron too. Lines that never fire, and bad values for our options,
 * are not. */
bool error_is_syntax(const Diagnostic *error, const OldHost *old);
