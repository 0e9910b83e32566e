/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Masks, by their files: PID 1 forgets a masked unit that nothing names. `root` may be NULL. */

#include <stdbool.h>

bool unit_is_masked(const char *root, const char *unit);
char **list_masked_units(const char *root);
