/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The files that go by a job's name: they follow it to a new name, and outlast it for a while. Those in /run move at
 * once, and stand in for those in /var until that disk takes writes. */

#include "apply/pass.h"

/* The part in /run. The caller holds the store's lock. */
void job_files_rename(const Pass *pass);
/* The part in /var, also of earlier passes. */
void job_files_rename_on_disk(Pass *pass);

/* Clears up after jobs that are long gone. It may stall on the disk. */
void job_files_forget(const Pass *pass);
