/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Ways for root to have a job's runner do something, in the same surroundings as for any firing. The
 * request is left where the runner looks, and the service is started. A runner that is busy gets REQUEST_SIGNAL. */

#include <signal.h>

#include "ipc/frame.h"
#include "state/run.h"
#include "systemd/manager.h"

/* Ignored by default, so it cannot kill a runner that is not ready for it. */
#define REQUEST_SIGNAL SIGURG

/* A kick has the gate look for starts after `since` that the timer could not make, or for a catch-up. With 0, the
 * runner only looks at what has come up. */
int request_kick(Manager *manager, const char *name, time_t since);
/* For a caller that starts the runner itself. */
int request_leave_kick(const char *name, time_t since);
bool request_take_kick(const char *name, time_t *ret_since);

typedef struct RunRequest {
    Trigger trigger; /* TRIGGER_MANUAL or TRIGGER_REPEAT */
    time_t slot;
    bool is_visit; /* for `crontimer shell` */
} RunRequest;

/* The runner answers with frames of these types. It never waits for the client. Closing the socket stops the run. */
typedef enum ReplyType {
    REPLY_OUTPUT = 'o', /* with the pipe on which the job's output comes */
    REPLY_NOTE = 'n',   /* with a sentence */
    REPLY_END = 'e',    /* with the exit status, in one byte; output may still follow */
} ReplyType;

/* What the client of a visit sends next: its standard input, output and error, and then TERM and the words of the
 * command, each ended by NUL. */
#define REQUEST_VISIT 'v'
#define VISIT_SIZE_MAX (1U << 20)

#define REPLY_SIZE_MAX 32768

/* Returns the socket of the replies. */
int request_run(Manager *manager, const char *name, RunRequest request);
/* The runner's end of that socket, or -ENOENT. */
int request_take_run(const char *name, RunRequest *ret);

bool request_is_pending(const char *name);
