/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* A lane is the way to one target. It carries one notice at a time, and slows down while that fails. Users take turns,
 * each with their oldest notice, so that one cannot keep the others from a target of the host. */

#include "base/map.h"
#include "notify/backlog.h"

typedef struct Lane {
    uint64_t key;
    uint64_t owner; /* the same for all lanes of a user, and for all of the host */
    uint64_t route;
    bool of_host;
    usec_t not_before; /* monotonic */
    unsigned failures; /* in a row, of the notice whose turn it is */
    Map served;        /* the users who have had their turn in this round */

    /* A notice that the target will never take must not hold up all later ones. So after some refusals another is
     * tried out of turn. If that arrives, the refused one gets a last try. */
    char *refused, *probed; /* that one, and the last that was tried out of turn */
    enum {
        TURN_REGULAR,
        TURN_PROBE,
        TURN_LAST_TRY,
    } turn;

    /* While it carries one. */
    char *carried, *description;
    Courier courier;
} Lane;

uint64_t lane_key(const Parcel *parcel, const Route *route);
Lane lane_new(const Parcel *parcel, const Route *route);
void lane_done(Lane *lane);

/* Starts a courier, if some notice waits for this lane. */
void lane_start(Lane *lane, const Backlog *backlog);
/* If the courier has its verdict, that is written to the queue, and the lane is free. */
void lane_finish(Lane *lane, const Backlog *backlog);
