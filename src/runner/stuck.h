/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The notice about a run that lasts too long, while it still runs. */

#include "runner/supervisor.h"

/* For a run that has just started. Returns the timer, or NULL if the job's runs may last for ever. */
sd_event_source *stuck_watch(Supervisor *s);
