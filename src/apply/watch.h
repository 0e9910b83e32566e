/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* How the next change is noticed. A path unit sees edits in the crontabs' directories, but no link that is swapped and
 * nothing that another host does. And PID 1 would hang with any dead mount that it watches. So it watches only local
 * directories, and a timer looks at the rest each minute, on hosts that have any. */

#include "apply/pass.h"

/* Starts and stops the path unit and the timers to suit what the pass has found. */
void watch_update(Pass *pass);

/* Asks for a pass if any file is not as the last one found it. */
void watch_poll(void);
