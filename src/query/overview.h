/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* How each job stands now: from the job store, the ledgers and one call to PID 1, and never from the journal. */

#include "crontab/except.h"
#include "query/json.h"
#include "query/visible-jobs.h"
#include "state/ledger.h"
#include "state/pause.h"

#define WATCH_UNIT "crontimer-watch.path"

typedef enum JobState {
    STATE_UNKNOWN, /* read from a crontab; crontimer may not be what runs it */
    STATE_SCHEDULED,
    STATE_PAUSED,
    STATE_STOPPED,
    STATE_MASKED,
} JobState;

typedef struct Standing {
    const Job *job;
    const Arming *arming; /* NULL if it is not scheduled */
    Ledger ledger;
    bool ledger_damaged;
    Pause pause; /* its own */
    bool paused, timer_stopped;
    bool start_pending; /* for @reboot: no runner has taken the request that `apply` left */
    bool user_unknown;  /* only looked up after a refusal */
    char *refusal;      /* why the last run was refused, while the journal has it */
    const Except *except;
    const char *masked; /* the suffix of its masked unit */
} Standing;

typedef struct Overview {
    VisibleJobs visible;
    const Zone *zone;
    Moment now;
    sd_id128_t boot;
    Standing *standings;
    size_t n_standings;
    Excepts excepts;
    bool one_job;   /* that was asked for */
    bool some_jobs; /* a pattern or a user has left others out */
    Pause pause_of_all;
    bool all_paused, cron_stopped, cron_masked, watch_stopped;
    bool lacks_fleet_helper;
    bool applying; /* timers are coming and going */
} Overview;

#define OVERVIEW_EMPTY ((Overview){.visible = VISIBLE_JOBS_EMPTY})

/* `job` and `user` are as for choose_jobs(). Reports its own failure, and returns an exit status. */
int overview_take(Overview *overview, const Viewer *viewer, const char *job, const char *user);
void overview_done(Overview *overview);

/* An array with an object for each job, as `list` prints it. */
json_t *overview_to_json(const Overview *overview, const Viewer *viewer);

static inline bool run_is_going(const Run *run) {
    return run->result == RESULT_NONE && run->started != 0;
}

/* " until Tue 2027-06-01 14:00:00 UTC: disk swap", or as much of it as there is. */
char *pause_in_words(const Pause *pause, const Zone *zone);

/* The run that ended last, counting one whose end nobody has recorded yet; or NULL. */
const Run *standing_last_run(const Standing *standing);
/* For @300: how long ago its period began. */
usec_t standing_idle(const Overview *overview, const Standing *standing);
