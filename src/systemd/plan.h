/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Which [Timer] lines wake a job at every one of its starts. They may wake it at other times too: the gate decides. */

#include "base/buffer.h"
#include "crontab/job.h"

typedef enum PlanForm {
    PLAN_NONE,     /* @reboot has no timer */
    PLAN_LOCAL,    /* OnCalendar= in the job's zone, and dated lines in UTC where a clock change touches the job */
    PLAN_HELD,     /* OnUnitActiveSec=, held to its minutes by OnCalendar= in UTC */
    PLAN_DATED,    /* OnUnitActiveSec=, held by a list of the coming starts */
    PLAN_INACTIVE, /* OnUnitInactiveSec= */
    PLAN_DAILY,    /* each day from the one on which an anacrontab job is due */
} PlanForm;

/* Appends the lines, which hold for at least two years from `now`, or until plan_renewal(). */
PlanForm plan_timer(const Job *job, const Zone *host_zone, time_t now, Buffer *out);

/* A digest of all that the lines for a calendar in `zone` depend on, beside the job. */
uint64_t plan_basis(const Zone *zone, const Zone *host_zone, time_t now);

/* When the lines written at `now` start to run out, or 0 if the monthly refresh is soon enough. */
time_t plan_renewal(const Job *job, time_t now);
