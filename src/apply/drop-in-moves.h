/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* An edit that renames a job must not take its limits and its sandbox away. The directories of drop-ins that go by its
 * name move with it. What cannot be moved, because it is a package's, is for a prefix, or is on a disk that takes no
 * writes, gets a link under the new name. */

#include "apply/pass.h"

/* Before the jobs are stored: notes in each renamed one that it has drop-ins to fetch, so that a later pass, also of
 * another boot, can finish that. */
void drop_in_moves_plan(Pass *pass);

/* Afterwards. A job whose drop-ins do not apply to it now counts as not stored, and so is not started. */
void drop_in_moves_make(Pass *pass);
