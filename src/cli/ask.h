/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "query/query.h"

/* Has the query answered for the caller. `job` may be NULL. Returns an exit status. */
int query_ask(Query *query, const char *job, Answer *answer);
