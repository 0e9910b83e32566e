/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Starts the job's shell as cron would. */

#include "runner/account.h"

/* `output` becomes its standard output and error. */
pid_t shell_spawn(const Job *job, const Account *account, char *const *environment, int output);
