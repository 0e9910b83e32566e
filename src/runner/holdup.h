/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "crontab/job.h"

/* Logs that "A run of JOB" does `what`, and mails it to the job's MAILTO from a child, without waiting. */
void holdup_report(const Job *job, const char *what);
