/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The service of which the runner is the main process. A timer cannot start a service that is active, so what comes up
 * while the runner holds it is the runner's to see to. */

#include "gate/gate.h"

typedef enum RunnerKind {
    RUNNER_OF_JOB,    /* it is in the job's own service */
    RUNNER_BESIDE,    /* it is in crontimer@JOB.service, and starts the job's */
    RUNNER_LIKE_CRON, /* for a rollback, when the rest of the package is gone: settings do not count */
} RunnerKind;

typedef struct OwnService {
    char **argv;
    const char *job_name;
    RunnerKind kind;
    char *unit; /* without the suffix */
    bool held;  /* this process is still the main one */
    bool said_ready, said_stopping;
    bool executed_anew;
    bool superseded; /* the job has lost its settings, and its timer starts a plain service now */
    int exit_status;
} OwnService;

/* What a wake leaves to the next. */
typedef struct Outlook {
    Moment decided;
    usec_t next;        /* when the timer will want the service again, or 0 */
    time_t more_after;  /* further slots are due after this start, unless it is 0 */
    bool backlog_waits; /* see gate/backlog.h */
} Outlook;

/* Returns the wake for which the runner was executed. */
Wake own_service_enter(OwnService *service);

/* Lets a start of the job's service go ahead, which waits for a runner beside it. */
void own_service_ready(OwnService *service);
/* Tells PID 1 that this runner starts no further run, unless it may have to. From then on a start of the job's service
 * waits for a new runner, and the service cannot be passed on. */
void own_service_wind_down(OwnService *service, const Outlook *outlook);
/* Makes `successor` the main process. Returns once PID 1 knows. */
int own_service_pass_on(OwnService *service, pid_t successor);

/* Exits, unless something has come up. For that it executes the runner anew, so that no process has two runs. */
_noreturn_ void own_service_leave(OwnService *service, const Outlook *outlook, bool stopping);
