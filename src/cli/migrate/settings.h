/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* What was set for the old cron as a whole: its flags and variables, drop-ins and PAM rules. */

#include "cli/migrate/findings.h"
#include "cli/migrate/predecessor.h"

/* Adds a finding for each one that crontimer does not follow. */
void settings_compare(const char *root, const Predecessor *old, Dialect dialect, Findings *findings);

/* Whether Debian's cron is started with -l. */
bool settings_use_lsb_names(const char *root, const Cron *cron);
