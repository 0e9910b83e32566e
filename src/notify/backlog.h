/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The queue as crontimer-notify sees it: each notice with the targets that it has yet to reach. */

#include "base/map.h"
#include "query/courier.h"
#include "state/store.h"

typedef struct Parcel {
    char *name; /* in the queue */
    Notice notice;
    Routes routes;
    bool unsaved; /* its copy in /var is out of date */
} Parcel;

typedef struct Backlog {
    Parcel *parcels; /* oldest first */
    size_t n_parcels;
    size_t n_unread; /* notices that are left for the next load */
    StoredJob **jobs;
    size_t n_jobs;
    Map jobs_by_name;
    HostTargets host;
} Backlog;

/* A notice waits this long, so that the last of its run's output is in the journal. */
#define BACKLOG_SETTLING USEC_PER_SEC

/* Replaces `backlog`. Removes the notices that are damaged, or have nowhere left to go. */
int backlog_load(Backlog *backlog);
void backlog_done(Backlog *backlog);

/* Brings /var up to date for the notices that have changed since the load, which takes no look at the others. */
int backlog_save(Backlog *backlog);

Parcel *backlog_find(const Backlog *backlog, const char *name);

/* Names a target within one notice. */
uint64_t route_id(const Route *route);

bool parcel_awaits(const Parcel *parcel, uint64_t route);
/* These write to the queue. A notice leaves it when it awaits nothing. */
void parcel_settle(Parcel *parcel, uint64_t route);
void parcel_note_problem(Parcel *parcel, bool of_host, const char *problem);
