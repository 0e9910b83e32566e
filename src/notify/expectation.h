/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* A job's schedule for a monitor that knows only five cron fields in UTC. Every time that they name is followed by a
 * start within `slack`. Where they cannot name all starts, they name as many as they can: an extra check-in does no
 * harm, while a missing one wakes somebody. */

#include "crontab/job.h"

typedef struct Expectation {
    char *fields; /* NULL if there are none that would do */
    time_t slack;
} Expectation;

/* Holds for the year after `now`. */
Expectation expectation_of_job(const Job *job, time_t now);
