/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Steps of the wall clock. A job sees only their sum since its last wake, but the rule on corrections is about single
 * ones. `apply` runs after each, and notes it for all jobs. */

#include "base/correction.h"

/* As moment_step(), but 0 where the two clocks were only read a moment apart. */
usec_t step_between(Moment earlier, Moment later);

bool step_is_correction(usec_t step);
/* A job's watermark that is far ahead counts too, however it came about: it must never stop the job for good. */
bool step_back_is_correction(usec_t step, time_t watermark, time_t now);

/* The step since the last note. */
usec_t step_unnoted(Moment now);
void step_note(Moment now);
/* The latest step in this boot, noted or not; 0 if none is known. */
usec_t step_latest(Moment now);
