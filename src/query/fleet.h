/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The first half of a command with --fleet says only which jobs have a database, and how each reaches it. The command
 * then asks those databases itself, so that root waits for none on a user's behalf. */

#include "query/diagnosis.h"

/* Adds what is wrong with one job of the database's answer, made at `now`. */
void diagnose_fleet_job(Diagnosis *diagnosis, const json_t *job, time_t now, const Zone *zone);

/* Whether a host has let a slot go by that others have asked for. */
bool fleet_host_is_silent(const json_t *job, const json_t *host, time_t now);

/* "paused by root on web1 since ...", or NULL if `pause` is none. */
char *fleet_describe_pause(const json_t *pause, const Zone *zone);
