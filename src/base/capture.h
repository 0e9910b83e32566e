/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "base/buffer.h"

/* Runs a program from PATH, appends up to `limit` bytes of its output, and drops its errors. Returns its exit status.
 */
int capture_program(const char *const *argv, const char *const *environment, size_t limit, Buffer *out);
