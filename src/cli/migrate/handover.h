/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The two halves of a switch that every way of installing shares. Each can be repeated. */

#include "base/paths.h"
#include "cli/migrate/compare.h"

/* Exists from the beginning of a switch until crontimer.service is started. Package scripts make it too. */
#define SWITCH_MARKER STATE_DIR "/switching"

/* Its units come ahead of packaged ones, and behind generated ones and those in /etc. */
#define LOCAL_SYSTEMD_DIR "/usr/local/lib/systemd"
#define LOCAL_UNIT_DIR LOCAL_SYSTEMD_DIR "/system"

/* take-over.c: comes before crontimer.service starts. Pauses the jobs that never ran, stops the old cron if it is still
 * installed, and notes from which instant on the slots are ours. `comparison` is NULL on a host without a cron. */
int take_over(const Comparison *comparison);

/* hand-back.c: comes before the old cron starts. Stops crontimer.service and all timers, but no running job. */
int hand_back(void);
