/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <stddef.h>

/* How many letters must be added, dropped or replaced to make one word the other. Case does not count. */
size_t typing_distance(const char *a, const char *b);
