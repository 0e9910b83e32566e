/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Runs the job's shell under a keeper: again after a failure if the crontab asks, and no longer than it allows. */

#include "runner/keeper-link.h"

/* Sets the run's result and status. `launch` is for a stub, and NULL for the session. */
void attempts_run(Supervisor *s, KeeperLink *keeper, const Buffer *launch, int output);
