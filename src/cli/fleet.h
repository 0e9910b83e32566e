/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Asking the databases of fleet jobs, through crontimer-fleet and as each job's user. */

#include "query/json.h"

/* Groups the jobs that `job` and `user` choose, either of which may be NULL, by the way in which they reach a database.
 * Gives an array of
 * {"access", "jobs"}, and returns an exit status. */
int fleets_find(const char *job, const char *user, bool to_control, json_t **ret);

/* Calls a function of fleet/schema.sql. Returns NULL after a failure, with its cause in `ret_error`. */
json_t *fleet_ask(const json_t *fleet, const char *function, json_t *request, char **ret_error);

static inline const char *fleet_first_job(const json_t *fleet) {
    return json_string_value(json_array_get(json_object_get(fleet, "jobs"), 0));
}
