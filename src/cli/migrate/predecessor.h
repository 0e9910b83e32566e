/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The cron that this host has, had, or is to have again. */

#include "base/paths.h"
#include "query/crons.h"

/* The names of the packages that were replaced, one a line. */
#define REPLACED_FILE STATE_DIR "/replaced"

typedef struct Predecessor {
    const Cron *cron; /* NULL for none */
    bool anacron;     /* it had anacron's help */
    bool keeps_anacron;
    bool succeeded; /* crontimer has taken over from it before, and it has not been back */
} Predecessor;

/* The host's cron, or the last one that it had. */
Predecessor predecessor_find(const char *root);
/* The one that a rollback brings back. */
Predecessor predecessor_to_restore(void);

/* False also where the unit's name has become ours, which has no process. */
bool cron_is_running(const Cron *cron);
