/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* One pass of `apply`: the crontabs as they are now, beside what is scheduled. */

#include "crontab/host.h"
#include "state/store.h"
#include "systemd/manager.h"

typedef struct Change {
    const Job *job;
    const StoredJob *before; /* NULL for a new job */
    Arming arming;
    bool rearmed;
    bool timer_started;
} Change;

typedef struct Pass {
    Manager *manager;
    Host *host;
    Moment began;
    bool start_all; /* also timers that were there before and are not running */
    bool booting;
    bool incomplete; /* some crontab could not be read, so no job counts as gone */
    time_t handover; /* or 0 */

    StoredJob **stored;
    size_t n_stored;
    Change *changes; /* one for each of the host's jobs */
    size_t n_changes;
    const StoredJob **removed;
    size_t n_removed;
} Pass;

bool change_is_rename(const Change *change);

/* state.c: brings the job store, the ledgers and the pauses up to date. */
int pass_update_state(Pass *pass);

/* belongings.c: gives renamed jobs their stored form, ledger and pause under the new name, and clears up after jobs
 * that are gone. */
int pass_carry_renames(const Pass *pass, int store);
void pass_forget_old_state(const Pass *pass);

/* units.c: brings the unit files and PID 1 up to date, and reloads only if nothing else will do. */
int pass_update_units(Pass *pass);

/* kicks.c: starts what no timer will: @reboot jobs, catch-ups, and slots that came while a timer was away. */
int pass_kick_jobs(Pass *pass);

/* report.c: logs each bad line once. */
void pass_report_errors(const Pass *pass);

/* census.c: lists the jobs for the next boot. The first pass of a boot records those that have gone since. */
void pass_take_census(const Pass *pass);

/* links.c: watches the targets of crontabs that are links. */
int pass_watch_links(Pass *pass);
