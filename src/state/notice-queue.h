/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The notices that have yet to be sent, one file each, in the order of their names. As with ledgers, the directory in
 * /run counts, and the one in /var is a copy for the next boot. crontimer-notify.path watches both. Each function takes
 * a `root`, which may be NULL. */

#include "base/paths.h"
#include "state/notice.h"

#define RUNTIME_NOTICE_DIR RUNTIME_DIR "/notices"
#define NOTICE_DIR STATE_DIR "/notices"
/* Past this, a user's oldest notice makes room, so that one user cannot push out another's. */
#define NOTICES_PER_USER_MAX 200

/* It is on disk at the return, unless the disk fails or stalls. Reports its own failure. */
int notice_queue_add(const char *root, const Notice *notice);

int notice_queue_list(const char *root, char ***ret_names);
int notice_queue_read(const char *root, const char *name, Notice *ret);

/* The rest is for the one process that sends them. These two leave /var to the next notice_queue_save(). */
int notice_queue_update(const char *root, const char *name, const Notice *notice);
void notice_queue_remove(const char *root, const char *name);

/* Takes over what an earlier boot has left, once in each boot. */
int notice_queue_restore(const char *root);
/* Restores, and then brings /var up to date. */
int notice_queue_save(const char *root);
/* Brings /var up to date for these alone. */
int notice_queue_save_only(const char *root, char *const *names);
