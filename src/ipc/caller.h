/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The user at the other end of a connection, and how much they may ask. Each connection has a process of its own, so
 * the counts are kept in a file for each user: locks on it stand for connections, and its content for recent edits. */

#include <sys/types.h>

#define QUOTA_SPENT 1

/* As the kernel noted it when the caller connected. */
int caller_uid(int connection, uid_t *ret);

/* These return 0, QUOTA_SPENT or an error. The user's file is `prefix` and the UID; the place is held until the process
 * ends or closes *ret_fd. */
int quota_take_connection(const char *prefix, uid_t uid, unsigned max, int *ret_fd);
/* Allows `burst` edits in a row, and then one a second. */
int quota_take_edit(int fd, unsigned burst);
