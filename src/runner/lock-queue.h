/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* CRON_LOCK: a queue for each user and name. Each supervisor in it holds a lock on one byte of a file, at a place that
 * gives its turn and its PID. So the kernel keeps the queue, and no place outlives its holder. */

#include "crontab/job.h"

typedef struct LockQueue {
    int fd; /* -1 while it has no place */
    int64_t turn;
} LockQueue;

/* At the end of the queue, or else beside the place with `turn`, if that is not 0. */
int lock_queue_join(LockQueue *queue, const Job *job, int64_t turn);
/* Whether fewer are ahead of it than the job's lock has room for. */
bool lock_queue_has_turn(const LockQueue *queue, const Job *job);
/* Sends `signal` to those that may have their turn now. */
void lock_queue_leave(LockQueue *queue, const Job *job, int signal);
