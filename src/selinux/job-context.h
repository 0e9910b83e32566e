/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The SELinux context of a job, by the rules of the dialect's cron. docs/reference/selinux.md states them. */

#include "crontab/job.h"

/* For the runner. Returns NULL if the job may run, or why it may not, as a clause. `*ret` is NULL on a host without
 * SELinux, and may be on a permissive one. */
char *job_context_find(const Job *job, char **ret);

/* Whether the policy gives the program a domain of its own when the runner starts it. */
bool program_has_own_domain(const char *path);
