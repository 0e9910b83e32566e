/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* CRON_EXCEPT: a file of dates on which a job's slots are skipped. It is read anew each time, so an edit needs no
 * reload. Whatever is wrong with it, the job runs on every date that could not be read. */

#include "base/map.h"
#include "crontab/job.h"

#define EXCEPT_FILE_MAX (256U << 10)

typedef struct Except Except;

void except_free(Except *except);
DEFINE_CLEANUP(Except *, except_free);

/* The job's CRON_EXCEPT, or NULL if it has none that fits, or has no slots to skip. */
const char *except_file(const Job *job);

/* NULL if except_file() is. A child reads the file, and gets a few seconds for that. Where the caller is root and there
 * is no `root`, the child has the rights of the job's user; otherwise the caller's. */
Except *except_load(const Job *job, const char *root);
Except *except_parse(const char *data, size_t size);

/* The files of many jobs, each read once for each user. Start from {.root = ...}. */
typedef struct Excepts {
    const char *root;
    bool as_caller; /* for a crontab that is not installed, whose users need not exist */
    Map by_key;
    Except **items;
    size_t n;
} Excepts;

void excepts_done(Excepts *excepts);
const Except *excepts_get(Excepts *excepts, const Job *job);

/* The rest take NULL for a job without such a file. */

/* What is wrong, as the rest of a sentence about the file, or NULL. It quotes nothing from the file. */
const char *except_trouble(const Except *except);

/* Whether the slot's date, in the job's zone, is listed. */
bool except_skips(const Except *except, const Job *job, time_t slot);

/* job_next() without the skipped starts. -ENOENT if there are only those. */
int except_next(const Except *except, const Job *job, time_t after, time_t *ret);
