/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "query/query.h"

/* If `text` is not NULL, reads it into a field of the query, and sets `given`. Returns an exit status. */
int query_take_time(const char *flag, const char *text, QueryFlag given, Query *query, int64_t *ret);

/* Likewise for a field of text. */
int query_take_text(const char *flag, const char *text, char *field, size_t size);

#define USER_FLAG(variable) \
    { "user", 'u', "USER", "Only the jobs that run as USER", .value = &(variable) }

/* Has the query answered for the caller. `job` may be NULL. Returns an exit status. */
int query_ask(Query *query, const char *job, Answer *answer);
/* The same, and shows the answer: as JSON under --json, and else with `print`. */
int query_show(Query *query, const char *job, void (*print)(const json_t *data));
