/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Starting a program beside a job, from a child that has become the user. The crontab has a say in what such a program
 * does, so under SELinux it must not have more rights than the job. */

#include "state/store.h"

/* Like process_execute(), in the job's context. */
_noreturn_ void helper_execute(const char *const *argv, char *const *environment, const int *fds, size_t n_fds);

/* For crontimer-ping and crontimer-fleet, which spare root HTTP and SQL. They get the stored job on descriptor 3, and
 * read the run's end from `end`. Returns only if it fails. */
void helper_execute_with_job(const char *const *argv, const StoredJob *stored, char *const *environment, int end,
                             int output);

/* Like helper_execute(), unless the policy has a domain for the program, which must be the host's own choice. */
_noreturn_ void helper_execute_hosts(const Job *job, const char *const *argv, char *const *environment, const int *fds,
                                     size_t n_fds);

/* For a path that the crontab names. */
bool helper_is_program(const char *path);
