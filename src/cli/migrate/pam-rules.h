/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* What a switch needs to know of the files in /etc/pam.d. */

#include "base/dialect.h"
#include "cli/migrate/findings.h"

/* Adds a finding for each line of the old cron's file that will not hold. */
void pam_rules_compare(const char *root, Dialect dialect, Findings *findings);

/* Fails, and logs it, if our file includes one that this host lacks, as after a build for another distribution. */
int pam_rules_check_includes(void);
