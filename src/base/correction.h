/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "base/clock.h"

/* As in cron, a longer step of the clock is a correction: nothing is replayed or held back. */
#define CORRECTION_SECONDS (3 * SEC_PER_HOUR)
