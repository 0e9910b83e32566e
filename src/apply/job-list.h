/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The job store ends with the boot. A list of its jobs outlasts it, so that the next boot can tell which were edited or
 * removed while the machine was off. A second list says which crontab each name belongs to. */

#include "apply/pass.h"

/* Adds the last boot's jobs to the situation, for the crontabs that this boot has yet to see. */
void job_list_find_old_jobs(Situation *situation);

/* It may stall on the disk. */
void job_list_save(const Pass *pass);
