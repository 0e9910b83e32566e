/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Calls to the functions of schema.sql. Each call has a connection and a transaction of its own, and leaves nothing in
 * the session, so it works through a pool, and finds the new primary after a promotion. */

#include <jansson.h>

/* Makes the tables if they are missing. After a failure the call may or may not have taken effect, and `ret_error`
 * says why in words that hold nothing of `conninfo`. -EINVAL if trying again cannot help. */
int database_call(const char *conninfo, const char *function, json_t *request, json_t **ret, char **ret_error);
