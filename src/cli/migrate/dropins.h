/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* What a switch needs to know of the drop-ins for cron's unit. */

#include "base/dialect.h"
#include "cli/migrate/findings.h"

/* Adds a finding for each setting that will not act on jobs as it did. */
void dropins_compare(const char *root, Dialect dialect, Findings *findings);

/* Removes the drop-ins that a switch by crontimer 0.2 or older wrote for crontimer.service, unless they were edited. */
void dropins_remove_copies(void);
