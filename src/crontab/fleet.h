/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* CRON_FLEET, and the jobs that can be under it. One that cannot is not scheduled, since it would run on every host. */

#include "crontab/job.h"

#define FLEET_VARIABLE "CRON_FLEET"

/* Whether the line was meant to set CRON_FLEET, however it is mistyped. */
bool fleet_is_subject_of(const char *line);

/* Why hosts could not agree on this job's slots, or NULL. */
const char *fleet_objection(const Job *job, const char **ret_fix);
