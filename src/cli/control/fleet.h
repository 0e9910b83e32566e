/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "query/query.h"

/* Does on all hosts what this pause or resume would do on one. `job` is NULL for all. Returns an exit status. */
int fleet_set_pause(const Query *query, const char *job);
