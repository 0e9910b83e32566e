/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Locks on bytes of a file. They belong to the open file, and so end with their holder. */

#include <sys/types.h>

/* More than any PID, so that a lock's place can name its holder. */
#define PID_RANGE ((off_t)1 << 23)

/* Waits for it. A `length` of 0 reaches to the end. */
int byte_lock_set(int fd, short type, off_t start, off_t length);
/* Like that, but fails with -EAGAIN where it would have to wait. */
int byte_lock_try(int fd, short type, off_t start, off_t length);
/* Takes one byte for itself, or fails with -EINTR after that time. It uses SIGALRM. */
int byte_lock_take_within(int fd, off_t place, unsigned seconds);

/* Some place in [start, end) that another holds, or the first such; -1 if there is none. */
off_t byte_lock_find(int fd, off_t start, off_t end);
off_t byte_lock_find_first(int fd, off_t start, off_t end);
