/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* From the command as written to what the shell gets. */

#include "base/dialect.h"
#include "base/macro.h"

/* Applies cron's rules on "%" and backslashes. `out` has room for strlen(written) + 3 bytes and gets the command;
 * the result is the standard input, further on in `out`, or NULL. */
const char *command_split(const char *written, Dialect dialect, char *out);

/* For "TEST && REST", where a false TEST decides the exit status: the offset of that "&&". Otherwise 0. */
size_t command_guard_length(const char *command);

/* An exit status cannot tell a false test from a failed command. So the shell ends itself by this signal, which is a
 * real-time one on every architecture. */
#define COMMAND_IDLE_SIGNAL 63

/* The command, changed so that stopping at its leading test ends the shell in that way. Nothing runs twice, and nothing
 * else changes. A command without such a test, or for a shell with another grammar, is copied as it is. */
char *command_for_shell(const char *command, const char *shell);
