/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Monitors that look for a cron daemon, of which there will be none. */

#include "cli/migrate/findings.h"

/* Adds a finding that says so, and one for each check that it finds among the settings of the common monitors. */
void monitors_compare(const char *root, Findings *findings);
