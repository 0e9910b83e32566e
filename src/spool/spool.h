/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* One user's file in the spool, as bytes. With service.c and ipc/, this is all that runs as root on behalf
 * of a plain user. */

#include <errno.h>
#include <sys/types.h>

#include "base/buffer.h"
#include "base/dialect.h"
#include "base/paths.h"
#include "crontab/limits.h"

/* A connection carries two frames. The request's type is an Operation; the answer's is 0, an errno or a SpoolRefusal.
 */
#define SPOOL_SOCKET RUNTIME_DIR "/crontab.socket"
#define CONNECTION_SECONDS_MAX 10
/* Enough to add the most jobs that a user may have, one edit each. */
#define EDITS_IN_A_ROW_MAX USER_JOBS_MAX

typedef enum SpoolRefusal {
    REFUSED_FIRST = 4096,         /* past every errno */
    REFUSED_USER = REFUSED_FIRST, /* by cron.allow or cron.deny */
    REFUSED_NAME,                 /* no crontab can have this user's name */
    REFUSED_FILE,                 /* the entry is not plainly this user's file */
    REFUSED_RATE,
    REFUSED_BUSY,
} SpoolRefusal;

typedef enum Operation {
    OPERATION_GET = 1,
    OPERATION_PUT,
    OPERATION_REMOVE,
} Operation;

typedef struct Spool {
    const char *root; /* NULL for this host */
    Dialect dialect;
    const char *user; /* whose file it is */
    uid_t uid;
    gid_t gid;
    const char *caller;
    bool caller_is_root;
} Spool;

/* `content` is what to put, or receives what is got. Returns 0, a SpoolRefusal or an error: -ENOENT if there is
 * nothing to get or remove. */
int spool_perform(const Spool *spool, Operation operation, Buffer *content);
