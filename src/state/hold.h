/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* What keeps a job's slots from starting: a pause, or cron being stopped or masked. */

#include "state/pause.h"
#include "state/run.h"

bool cron_is_masked(const char *root);
bool cron_is_active(const char *root);

/* SKIP_NONE, SKIP_PAUSED or SKIP_STOPPED. */
Skip hold_given_pauses(PauseSurvey pauses);

static inline Skip hold_on_job(const char *name) {
    return hold_given_pauses(pause_survey(name));
}
