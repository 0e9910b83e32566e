/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Which scheduled job each line of the crontabs used to be, so that its ledger and any pause stay with it. */

#include "state/store.h"

/* Returns one entry for each of `jobs`: one of `stored`, or NULL for a new job. Only a line that is the same in all
 * else matches in another file. */
StoredJob **match_jobs(Job *const *jobs, size_t n_jobs, StoredJob *const *stored, size_t n_stored);
