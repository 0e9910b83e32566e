/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The unit files of a job. Anyone can read them, so they hold nothing from a private crontab but the schedule and the
 * name. The runner gets the job from the job store, by its name. */

#include "systemd/plan.h"

/* The first line of each file, by which `apply` knows its own. */
#define UNIT_HEADER "# Written by crontimer-generator from "

#define MAIN_SERVICE "crontimer.service"
/* Starting it has `apply` run once more, even if it is running now. */
#define CHANGED_SERVICE "crontimer-changed.service"
#define JOB_SLICE "system-cron.slice"

void unit_service_text(const Job *job, Buffer *out);
/* Writes nothing and returns false for a job without a timer. */
bool unit_timer_text(const Job *job, const Zone *host_zone, time_t now, Buffer *out);

/* Appends free text, such as a description, so that it stays text on one line. Cuts it near `max` bytes. */
void unit_put_text(Buffer *out, const char *text, size_t max);
