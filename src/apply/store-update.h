/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The job store's side of a pass. Jobs whose lines have gone wait in a directory beside it, in case they come back. */

#include "apply/pass.h"

/* Adds the scheduled jobs and those that are away to the situation. */
int store_find_old_jobs(Pass *pass);

/* Brings the store and the ledgers in /run in line with the changes. Fails only if it could not begin. */
int store_update(Pass *pass);
/* After a later step has changed its arming. */
int store_job_again(Change *change);
