/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The supervisor's side of a run's helpers, which the session starts as the job's user. Each has a pipe on which it
 * hears of the run's end. */

#include "runner/session.h"

typedef struct Helpers Helpers;

typedef struct HelperState {
    Helpers *helpers;
    int output[2]; /* the pipe that it reads, if any */
    sd_event_source *on_output;
    int end, forward, cgroup;
} HelperState;

struct Helpers {
    Supervisor *s;
    KeeperLink *session;
    HelperState states[N_SESSION_CHILDREN];
};

/* Start from {}; the other calls do nothing before this one. Returns the descriptor for the shell's output, which stays
 * the helpers'. */
int helpers_start(Helpers *helpers, Supervisor *s, KeeperLink *session);

/* For one start of a job's service: likewise, but the output is logged from within the cgroup of `stub`. */
int helpers_open_logger(Helpers *helpers, pid_t stub);
/* The service cannot end before this, since it waits for the logger. */
void helpers_close_logger(Helpers *helpers);

/* The end-of-run event. */
void helpers_end(Helpers *helpers);
