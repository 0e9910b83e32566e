/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* What a pass that went well has left in the job store and the timers' files, all in one file. The pass for an edit
 * reads that in place of two files for each job. It counts once, and not across a reload. */

#include "apply/pass.h"

/* Before anything is changed. With `use`, returns whether it has added the scheduled jobs to the situation. */
bool last_pass_take(Pass *pass, bool use);
void last_pass_leave(const Pass *pass);
