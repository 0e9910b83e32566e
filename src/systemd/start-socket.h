/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The path that PID 1 opens as the standard input of a job with settings, as root and before the sandbox is set up.
 * While a supervisor has a run for the service, it is that one's socket. Otherwise it is a link to /dev/null, which
 * makes a condition of the service false, and still lets the ExecStopPost= of an earlier start run. */

#include "base/macro.h"
#include "base/paths.h"

#define START_SOCKET_DIR RUNTIME_DIR "/start"

/* `unit` is a job's or a twin's name, without the suffix. */
char *start_socket_path(const char *unit);

/* Makes it the link, unless there is something already and `replace` is false. */
int start_socket_rest(const char *unit, bool replace);
void start_socket_remove(const char *unit);
