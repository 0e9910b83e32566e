/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Starts the job's shell as cron would. */

#include "ipc/launch.h"
#include "runner/account.h"

/* Takes over `environment`. */
Launch shell_launch(const Job *job, char **environment);

/* A pipe that the job may open again by name, as /dev/stdout or /dev/stdin, whoever its user turns out to be. */
int shell_open_pipe(int fds[2]);
/* Returns a descriptor that gives the job's input. */
int shell_open_input(const Job *job);

/* Puts the command of `crontimer shell`, or an interactive shell, in the place of the job's. */
void shell_launch_visit(Launch *launch, const Buffer *visit);

/* `fds` become its standard input, output and error. */
pid_t shell_spawn(const Job *job, const Account *account, const Launch *launch, const int *fds);

/* For BATCH. 0 is the calling process. */
void shell_give_way(pid_t pid);
