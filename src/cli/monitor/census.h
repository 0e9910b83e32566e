/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The job store ends with the boot. This list of the jobs outlasts it, so that those which went while the machine was
 * off are recorded as removed too. */

#include "crontab/host.h"

/* `host` must be loaded whole. The first call of a boot records the jobs that the last list has and the host lacks. */
void census_take(const Host *host, bool booting);
