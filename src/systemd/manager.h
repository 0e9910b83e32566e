/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Calls to PID 1. Each logs its own failure, unless it says otherwise. */

#include <errno.h>
#include <systemd/sd-bus.h>

#include "base/clock.h"
#include "base/map.h"

#define MANAGER_DESTINATION "org.freedesktop.systemd1"
#define MANAGER_PATH "/org/freedesktop/systemd1"
#define MANAGER_INTERFACE "org.freedesktop.systemd1.Manager"
#define UNIT_INTERFACE "org.freedesktop.systemd1.Unit"
#define TIMER_INTERFACE "org.freedesktop.systemd1.Timer"

typedef struct Manager Manager;

/* Root talks to PID 1 directly, which needs no D-Bus daemon. */
int manager_connect(Manager **ret);
void manager_free(Manager *manager);
DEFINE_CLEANUP(Manager *, manager_free);
/* It is not after a re-execution of PID 1, or a call that has timed out. */
bool manager_is_connected(const Manager *manager);
/* Whether PID 1 has taken up the connection within `patience`. Nothing is logged. */
bool manager_answers(Manager *manager, usec_t patience);
sd_bus *manager_bus(Manager *manager);

/* An outcome, and so not logged: the admin has masked the unit, and no job is queued. */
enum {
    MANAGER_MASKED = 1
};

/* These queue a job, and return 0 or MANAGER_MASKED. */
int manager_start(Manager *manager, const char *name, const char *suffix);
/* Leaves out the units that it depends on. */
int manager_start_alone(Manager *manager, const char *unit);
int manager_stop(Manager *manager, const char *name, const char *suffix);
/* Queues a start, and hangs up for `pause`. A refusal is not logged. */
int manager_start_unheard(Manager *manager, const char *unit, usec_t pause);
/* Waits for all jobs that were queued. Fails if one of them does, or if none of them ends for `patience`. */
int manager_wait_for(Manager *manager, usec_t patience);
int manager_wait(Manager *manager);
/* No later wait is for the jobs that have been queued so far. */
void manager_forget_jobs(Manager *manager);
/* Whether the last job that was queued for the unit is known to have succeeded. */
bool manager_job_succeeded(const Manager *manager, const char *name, const char *suffix);

/* A transient unit: begin, append "(sv)" properties to the message, then start. */
int manager_begin_transient(Manager *manager, const char *unit, sd_bus_message **ret);
int manager_start_transient(Manager *manager, sd_bus_message *message);

int manager_reload(Manager *manager);
/* Has PID 1 look for new unit files when it next loads a unit. */
int manager_forget_unit_files(void);

/* Puts the names of the loaded units that match into `names`. `state` may be NULL for any. */
int manager_list_units(Manager *manager, const char *state, const char *pattern, Map *names);

/* A unit that is not loaded, or not running, is no failure for these. */
void manager_reset_failed(Manager *manager, const char *name, const char *suffix);
void manager_signal_main(Manager *manager, const char *name, int signal);
bool manager_is_loaded(Manager *manager, const char *name, const char *suffix);

int manager_get_number(Manager *manager, const char *name, const char *suffix, const char *interface,
                       const char *property, int64_t *ret);
int manager_get_active_state(Manager *manager, const char *name, const char *suffix, char **ret);
