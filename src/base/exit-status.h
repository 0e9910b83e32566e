/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <stdlib.h>

#include "base/log.h"

#define EXIT_PROBLEMS 1
#define EXIT_USAGE 2

#define usage_error(...) (log_error(__VA_ARGS__), EXIT_USAGE)
