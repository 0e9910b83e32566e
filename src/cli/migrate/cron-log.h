/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* What this boot's journal tells of the old cron. apt stops and removes it before any script of ours runs, so this is
 * the only witness of its last minute. */

#include "query/crons.h"

/* When the unit was stopped, or 0 if it never was, or was started since. */
time_t cron_log_stop_of(const char *unit);

/* When the unit was first started at or after `since`, or 0. */
time_t cron_log_first_start(const char *unit, time_t since);

/* The cron that was the last to run, ourselves included, if it was stopped. NULL otherwise. */
const Cron *cron_log_last_cron(time_t *ret_stopped);

/* When the cron last started a job, or 0 if it has logged none. */
time_t cron_log_last_start(const Cron *cron);

/* The last instant whose slots were dealt with by a cron that was stopped at `stopped`. */
time_t last_instant_served(const Cron *cron, time_t stopped, time_t last_start);
