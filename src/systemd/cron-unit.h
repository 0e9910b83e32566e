/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* What an admin has set on cron.service, and how it gets to the jobs. Under cron they were the daemon's children, in
 * its cgroup. */

#include "base/buffer.h"
#include "systemd/unit-file.h"

typedef enum Heritage {
    HERITAGE_NONE,     /* it is for the unit alone, as Restart= is */
    HERITAGE_PROCESS,  /* it passes from parent to child and hinders no supervisor, so it costs no second service */
    HERITAGE_SLICE,    /* a limit for all jobs together */
    HERITAGE_SANDBOX,  /* it makes each job one with settings */
    HERITAGE_VARIABLE, /* the runner puts it beneath the crontab's */
    HERITAGE_LOST,     /* it did act on jobs, and no longer can */
} Heritage;

#define CRON_UNIT_OWN_DROP_IN "zzzz-crontimer.conf"

/* The other names are aliases of this one. */
static inline const char *cron_unit_name(Dialect dialect) {
    return dialect == DIALECT_CRONIE ? "crond.service" : "cron.service";
}

/* The [Service] settings of its drop-ins, and of a unit file in /etc, in the order in which they apply. `index` may be
 * NULL, as for drop_ins_find(). */
UnitEntries cron_unit_read(const DropIns *index, Dialect dialect);
/* Likewise, but spares the search where the last reload has found none. */
UnitEntries cron_unit_read_for_run(const DropIns *index, Dialect dialect);

Heritage heritage_of(const UnitEntry *entry);
/* Appends those of one kind, as lines for [Service] or [Slice]. A sandbox has none if all of it is turned off. */
void cron_unit_put(const UnitEntries *entries, Heritage heritage, Dialect dialect, Buffer *out);
/* As NAME=value. An EnvironmentFile= counts only if everyone can read it, since every user's jobs get these. */
char **cron_unit_variables(const UnitEntries *entries, const char *root);

/* For the generator: drop-ins for the slice, for the runner of jobs with settings, and for commands of cron.service
 * that would look for the daemon. */
int cron_unit_write_drop_ins(const UnitEntries *entries, const DropIns *index, int directory, Dialect dialect);
