/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The files of a twin: the copy of a job's service for a run that finds the service itself in use. */

#include "systemd/job-settings.h"

/* JOB:NUMBER, so that the patterns and prefixes that fit the job fit its twins. */
char *twin_name(const char *job_name, unsigned number);

bool twin_exists(const char *twin);
/* `user` is that of the job's own service if DynamicUser= has made it up, and otherwise NULL. */
int twin_write(const char *twin, const Job *job, const char *job_name, const JobSettings *settings, const char *user);
void twin_remove(const char *twin);
