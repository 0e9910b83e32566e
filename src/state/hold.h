/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* What keeps a job's slots from starting: a pause, or cron being stopped or masked. */

#include "state/run.h"

/* In place of a job's name: every job, also those added later. */
#define PAUSE_ALL "all"

bool cron_is_masked(const char *root);
bool cron_is_active(const char *root);

bool pause_is_set(const char *root, const char *name);
/* A pause on a full or read-only disk holds until the next boot, with a warning. */
int pause_set(const char *name);
int pause_clear(const char *name);
/* The names with a pause of their own, PAUSE_ALL among them. */
int pause_list(const char *root, char ***ret);

/* SKIP_NONE, SKIP_PAUSED or SKIP_STOPPED. */
Skip hold_on_job(const char *name);
