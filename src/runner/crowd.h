/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* How runners keep out of each other's way when many are busy at once. No wait here is without bound, and a runner
 * that cannot have a lock goes on without it. */

#include "runner/supervisor.h"

/* Shows that a run is being started, until the descriptor is closed. It may be negative. */
int crowd_begin_start(void);
/* Waits for a moment in which no run is being started. */
void crowd_give_way(void);
/* For a run whose end is on record. Closing its session and its service is a tenth of a firing's work, and can wait
 * while other runs are being started. */
void crowd_put_off_exit(Supervisor *s);

/* PID 1 sends each of its signals to all direct clients, so their cost grows with the square of their number. This
 * waits until no other runner is moving processes, with turns shared out among users. Closing it lets the next go. */
int crowd_queue_for_move(const char *user);
/* The same for asking PID 1 to start a job's service. The wait ends early if the run may not go on. */
int crowd_queue_for_start(Supervisor *s);
/* Does not wait for that turn, but fails with -EAGAIN. */
int crowd_try_for_start(void);
