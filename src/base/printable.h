/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* This allocates nothing, so the log can use it when memory has run out. */

#include <stddef.h>

/* Like text_printable(), but cut to fit `size` with "..." at the end. `size` is at least 8. */
char *text_printable_into(const char *s, char *out, size_t size);
