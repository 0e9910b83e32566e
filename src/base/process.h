/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Signals and descriptors across fork(), and what /proc knows of a process. */

#include <sys/types.h>

#include "base/macro.h"

typedef struct Process {
    pid_t pid, parent;
    char state;     /* as ps(1) shows it */
    uint64_t birth; /* in ticks since the boot; with the PID it names one process for good */
} Process;

/* -ESRCH if it is gone. */
int process_read(pid_t pid, Process *ret);
bool process_descends_from(pid_t pid, pid_t ancestor);

/* For a child that goes on in our code, and must hold no lock and keep no pipe from ending. Standard input, output and
 * error stay, and so do the sockets that the libraries remember for logging. */
void close_inherited(const int *keep, size_t n_keep);

/* setsid(2). Where the kernel shares the CPU among sessions first, a process's own priority counts only within its
 * session, so one that `gives_way` gets the lowest weight. */
int process_begin_session(bool gives_way);

/* Blocks the signals, a list that ends with 0, and returns a descriptor for them. */
int signals_open(const int *signals);
/* The next one that is pending, or 0. */
int signals_read(int fd);
/* None stays blocked, ignored or handled. */
void signals_reset(void);

/* Executes argv[0] with default signals, and with fds[i] as descriptor i and no others; -1 stands for /dev/null. A
 * failure goes to the new standard error, and gives a shell's status for it. */
_noreturn_ void process_execute(const char *const *argv, char *const *environment, const int *fds, size_t n_fds);
