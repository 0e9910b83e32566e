/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Settings of a job's service, as "# crontimer: KEY=VALUE" gives them. */

#include "base/buffer.h"
#include "crontab/job.h"

/* "Unit" or "Service", for KEY or KEY=VALUE. */
const char *setting_section(const char *setting);

/* Why a job cannot run with this setting, from a crontab or a drop-in, as a clause; or NULL if it can. */
const char *setting_obstacle(const char *key, const char *value);

/* Appends the job's settings under their section headers; nothing if it has none. */
void settings_put(const Job *job, Buffer *out);

/* Such settings may only restrict: where PAM asks for a higher nice level than Nice=, that one must hold. */
bool settings_are_plain_users(const Job *job);
