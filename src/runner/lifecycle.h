/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* One run from its admission to its record: it waits its turn, opens the session, starts the shell in one of two ways,
 * and puts the end on record. */

#include "runner/firing.h"

/* Takes the firing with its locked ledger. Returns whether the process has been told to stop. */
bool lifecycle_run(Firing *firing);
