/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* What keeps a crontab from being installed, in cron's words and ours. */

#include "crontab/crontab.h"
#include "spool/spool.h"

/* Prints the faults, under the file name `name`. Returns NULL if they keep it from being installed. */
Crontab *verify_text(const Spool *spool, const Buffer *text, const char *name);
void verify_report_refusal(const Spool *spool);
