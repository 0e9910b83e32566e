/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* A cron begins with the minute after its start. The slots between our stop and then are run from here. */

#include "cli/migrate/compare.h"

/* Names each job with such slots, and repeats them in the background. `runner` is a descriptor of crontimer-run, whose
 * package may be gone by now; with -1 the jobs are only named. */
void make_up_gap(const Cron *cron, const Comparison *comparison, int runner);
