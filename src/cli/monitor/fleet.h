/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* list, history and status with --fleet. Each returns an exit status. */

#include "query/query.h"

int fleet_show_list(const char *job, const char *user);
int fleet_show_history(const Query *query, const char *job);
/* Gives a report as the local status does. A database that cannot be asked is one of its problems. */
int fleet_take_status(const char *job, const char *user, json_t **ret);
