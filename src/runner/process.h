/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Signals and descriptors across fork(). */

#include "base/macro.h"

/* Blocks the signals, a list that ends with 0, and returns a descriptor for them. */
int signals_open(const int *signals);
/* The next one that is pending, or 0. */
int signals_read(int fd);
/* None stays blocked, ignored or handled. */
void signals_reset(void);

/* Executes argv[0] with default signals, and with fds[i] as descriptor i and no others; -1 stands for /dev/null. A
 * failure goes to the new standard error, and gives a shell's status for it. */
_noreturn_ void process_execute(const char *const *argv, char *const *environment, const int *fds, size_t n_fds);
