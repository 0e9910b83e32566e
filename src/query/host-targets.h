/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The admin's file with targets for all jobs. It has variables, as a crontab does. */

#include "crontab/crontab.h"

typedef struct HostTargets {
    Crontab *file; /* NULL if there is none, or it has a problem */
    char *problem; /* it holds nothing from the file */
} HostTargets;

/* `root` may be NULL. */
HostTargets host_targets_load(const char *root);
void host_targets_done(HostTargets *targets);
