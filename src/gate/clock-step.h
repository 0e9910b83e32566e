/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Steps of the wall clock. A job sees only their sum since its last wake, but the rule on corrections is about single
 * ones. `apply` runs after each, and notes it for all jobs. */

#include "base/clock.h"

/* As moment_step(), but 0 where the two clocks were only read a moment apart. */
usec_t step_between(Moment earlier, Moment later);

/* Returns the step since the last call. */
usec_t step_note(Moment now);
/* The latest step in this boot, noted or not; 0 if none is known. */
usec_t step_latest(Moment now);
