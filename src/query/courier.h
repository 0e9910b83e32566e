/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* A courier takes one notice to one target. It is a transient service that runs crontimer-ping, so systemd gives it its
 * user, slice and time limit, and root speaks no HTTP. The target goes in on its standard input and never over the bus.
 */

#include "query/host-targets.h"
#include "state/notice.h"

#define DETAILS_VARIABLE "CRON_NOTIFY_OUTPUT"
/* The one line of a courier's output is the first of these, or else a word, a space and the problem. That word is the
 * second of these, or the seconds for which the target asks to be left alone. */
#define COURIER_SENT "sent"
#define COURIER_REFUSED "refused"
#define COURIER_SECONDS_MAX 45

typedef struct Route {
    char *target;
    unsigned number;        /* its place in the list, from 1 */
    bool of_host;           /* otherwise it is the job's own */
    const Job *job;         /* NULL if it is gone, which only a route of the host can be */
    char *const *variables; /* of the file that names it */
    const char *problem;    /* of the host's file; then this stands for all of its targets */
} Route;

typedef struct Routes {
    Route *items;
    size_t n;
} Routes;

/* They borrow from the job and from the host's targets. Either may be NULL. */
Routes routes_find(const Job *job, const HostTargets *host);
void routes_done(Routes *routes);

/* As in "the job's 2nd target (ntfy)". It gives no secret away. */
char *route_describe(const Route *route);

typedef struct Courier {
    int fd; /* to poll; -1 once there is a verdict */
    usec_t deadline;
    /* The verdict. */
    char *problem; /* NULL if the notice has arrived */
    bool refused;  /* the target is there, and the fault may be this one notice's */
    time_t wait;
} Courier;

/* It may have its verdict at once. */
Courier courier_start(const Route *route, const Notice *notice);
/* Waits at most `patience`, and returns whether there is a verdict. */
bool courier_finish(Courier *courier, usec_t patience);
void courier_done(Courier *courier);
