/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* PID 1 reads a unit from disk when first asked, and forgets an inactive one that nothing refers to. So stopping a
 * timer, replacing its files and starting it again does for one job what a reload does for all. */

#include "apply/pass.h"

/* Brings the unit files and the timers up to date, and reloads only if nothing else will do. */
void units_update(Pass *pass);
