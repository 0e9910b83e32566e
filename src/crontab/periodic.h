/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Sees to it that each of /etc/cron.{hourly,daily,weekly,monthly,yearly} is run by exactly one job. */

#include "crontab/crontab.h"

/* The source of the jobs that no file holds. */
#define PERIODIC_SOURCE "run-parts"

typedef struct PeriodicDirectory {
    const char *path, *schedule;
} PeriodicDirectory;

extern const PeriodicDirectory periodic_directories[5];

/* Drops each system crontab line that only stands in for a line of the anacrontab, since we do anacron's work: one that
 * runs the same stock directory, or the same directory or command unless anacron is installed. */
void periodic_drop_doubles(Crontab *const *crontabs, size_t n);

/* Jobs for the directories that hold scripts and that none of root's crontabs names. A run-parts line that is commented
 * out counts, and so switches its directory off. NULL if there are none. `holds_scripts` goes with
 * periodic_directories. */
Crontab *periodic_cover_rest(Crontab *const *crontabs, size_t n, const bool *holds_scripts,
                             const ParseContext *context);
