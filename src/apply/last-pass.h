/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* What a pass that went well has left in the job store, all in one file. By that, the pass for an edit tells which jobs
 * are settled: their stored form and their units would come out the same, so no step looks at them again. It counts
 * once, and not across a reload. */

#include "apply/pass.h"

/* Before anything is changed, and before the host is loaded. Only with `use` may the pass continue from it. */
void last_pass_take(Pass *pass, bool use);
/* Marks the changes that are settled, and adds the other scheduled jobs to the situation. If the file is damaged, the
 * pass does not continue from it after all. */
void last_pass_settle(Pass *pass);
void last_pass_leave(Pass *pass);
