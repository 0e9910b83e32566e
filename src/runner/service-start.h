/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Getting hold of a job's service or a twin, having PID 1 start it, and listening for its processes. */

#include "runner/service-state.h"

/* Returns false if it could not be started. */
bool service_start(JobService *service);

/* From now on PID 1 skips each start. */
void service_start_stop_listening(JobService *service);
/* Lets another run have the service. */
void service_start_release(JobService *service);
