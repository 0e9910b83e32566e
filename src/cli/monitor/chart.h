/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The two pictures of `history`, in block characters, or in ASCII where the locale has none. */

#include "query/json.h"

/* One character for each run: its height is the duration. */
void chart_print_strip(const json_t *runs);
/* Runs at once, over time. */
void chart_print_load(const json_t *history, const Zone *zone);
