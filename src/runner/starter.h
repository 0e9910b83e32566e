/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Who started the runner's service, as far as PID 1 can tell. It is asked only where no slot settles that. */

#include "runner/own-service.h"
#include "state/ledger-file.h"

/* Sets the wake's cause to the timer or a person. If PID 1 cannot say, the guess starts nothing off schedule. */
void starter_ask(const OwnService *service, Wake *wake);

/* For a start that was not the timer's: whether it asks for a run, and then which trigger that has. */
bool starter_wants_run(const OwnService *service, LedgerFile *file, Trigger *ret);

/* When PID 1 says that the timer fired, without a call to it; 0 if it does not. It may be an earlier firing. */
time_t starter_timer_fired(void);
