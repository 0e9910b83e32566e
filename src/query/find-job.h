/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "crontab/job.h"

/* By its name, with or without a unit's suffix; by FILE:LINE; or by any part of its name or command that no other job
 * has. Reports its own failure, and returns an exit status. */
int find_job(Job *const *jobs, size_t n_jobs, const char *text, const Job **ret);
/* How much of the start of `text` stands in the name, file, label or command of every job that it fits. */
size_t find_job_stem(const char *text);

bool is_job_pattern(const char *text);

typedef struct JobChoice {
    const Job **jobs;
    size_t n;
    bool named; /* it is the one job that the text stands for */
} JobChoice;

/* The jobs of `user` that a pattern fits by their name or their label; or as find_job(). Either text may be empty, for
 * all. The caller frees `jobs`. */
int choose_jobs(Job *const *jobs, size_t n_jobs, const char *text, const char *user, JobChoice *ret);
