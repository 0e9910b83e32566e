/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Freeing the runner's service for the timer. When the next slot comes near, the supervisor makes a fresh process the
 * main one, which then exits, and moves with its run to a scope. The run never depends on that move: the service's
 * KillMode= spares what stays behind, and the move is tried again. */

#include "runner/supervisor.h"

typedef struct Handoff {
    Supervisor *s;
    int alarm_fd;
    sd_event_source *alarm, *request, *retry, *ready;
    usec_t retry_delay;
} Handoff;

void handoff_arm(Handoff *handoff, Supervisor *s);
void handoff_done(Handoff *handoff);

void handoff_now(Handoff *handoff);

/* Moves what an ended run has left behind to a scope that nothing of ours stops. */
void handoff_leftovers(Supervisor *s);
