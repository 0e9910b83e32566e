/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* anacron's stamps: the local day of a job's last run, in a file named after it. We read and write the same files, so
 * that switching either way neither repeats nor drops a period. */

#include "crontab/job.h"

#define STAMP_DIR "/var/spool/anacron"

/* A stamp in the future means that the clock was wrong then, or is now. A machine without a good clock of its own boots
 * in the past, so for this long after the boot the stamp is believed. */
#define STAMP_BELIEVED_FOR (15 * SEC_PER_MINUTE * USEC_PER_SEC)

/* Sets the day on which a periodic job is due. Without a date in `stamp`, which may be NULL, that is today. Returns
 * true if the job is not due only because the clock is in doubt. */
bool stamp_apply(Job *job, const char *stamp, time_t now, usec_t uptime);
/* Likewise from the job's file. Other jobs stay as they are. */
void stamp_load(Job *job, const char *root, time_t now);
int stamp_write(const Job *job, time_t started);
