/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <stdlib.h>

#include "base/log.h"

#define EXIT_PROBLEMS 1
#define EXIT_USAGE 2
#define EXIT_NOT_RUN 75 /* EX_TEMPFAIL */

/* These log the message, and give the exit status. */
#define usage_error(...) (log_error(__VA_ARGS__), EXIT_USAGE)
#define command_error(...) (log_error(__VA_ARGS__), EXIT_FAILURE)
#define command_errno(error, ...) ((void)log_errno(error, __VA_ARGS__), EXIT_FAILURE)
