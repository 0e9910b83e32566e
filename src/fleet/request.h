/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* A run and its job's policies, in the words of schema.sql. */

#include <jansson.h>

#include "crontab/job.h"
#include "state/run.h"

/* Has a new token. */
json_t *request_for_run(const Job *job, const Run *run, const char *host);

/* What a claim by the schedule tells about this host, so that hosts which are silent or disagree can be found. */
json_t *request_about_host(const Job *job, Moment now);

/* Whether another run may take this one's place once its lease has lapsed. */
bool run_must_be_alone(const Job *job);
