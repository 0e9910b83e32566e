/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Where the service with a job's runner stands among the others of its user. It changes how soon PID 1 gets through
 * them, and nothing about the job. So a service keeps the placement that it has until it is written for another reason.
 */

#include "base/buffer.h"
#include "base/map.h"
#include "crontab/job.h"

/* PID 1 starts all services that are due in the order of their names, and does nothing else meanwhile. So only this
 * many of one user start at once, and the rest when TURN_SERVICE has seen those of all users through. */
#define FIRST_STARTS_MAX 12
#define TURN_SERVICE "crontimer-turn.service"

typedef struct Placement {
    unsigned slice; /* within the user's, from 1; 0 for that one itself */
    bool waits_turn;
} Placement;

/* The jobs that have been placed so far. Start from {}. */
typedef struct Placer {
    Map by_user;
    struct Tally **tallies;
    size_t n_tallies;
} Placer;

void placer_done(Placer *placer);
Placement placer_add(Placer *placer, const Job *job, time_t now);

/* Appends it to a service's text, of which it must be the end. */
void placement_put(Placement placement, const char *user, Buffer *service);
/* Whether two units are the same but for their placement. Either may be NULL. */
bool placement_aside_equal(const char *a, const char *b);

char *placement_slice(Placement placement, const char *user);
/* The slice that holds all of one user's jobs. */
char *unit_slice_of_user(const char *user);
