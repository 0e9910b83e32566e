/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "query/history-entry.h"

#define LOAD_STEPS 144

/* Where runs pile up between two instants: {"steps", "peak", "peak_time", "peak_jobs"}. Each step holds the most runs
 * that were going at once in its share of the time. */
json_t *load_to_json(const HistoryEntry *entries, size_t n, time_t since, time_t until);
