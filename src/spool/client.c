/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "spool/client.h"
#include "base/alloc.h"
#include "base/clock.h"
#include "base/fs.h"
#include "base/log.h"
#include "ipc/frame.h"
#include "spool/backup.h"

#define PATIENCE (60 * USEC_PER_SEC)
/* Longer than a stalled connection can keep its place. */
#define PATIENCE_WHEN_BUSY (3 * USEC_PER_SEC * CONNECTION_SECONDS_MAX)
#define FIRST_PAUSE (50 * USEC_PER_MSEC)
#define LONGEST_PAUSE (2 * USEC_PER_SEC)

static int ask_once(Operation operation, Buffer *content) {
    _cleanup_(frame_done) Frame answer = {};
    _cleanup_close_ int fd = socket_connect(SPOOL_SOCKET);
    if (fd < 0)
        return fd == -ENOENT ? -ECONNREFUSED : fd;

    /* The service may refuse before it has read everything, so its answer is what counts. */
    (void)frame_send_data(fd, operation, content->data, content->size, PATIENCE);
    int r = frame_receive(fd, CRONTAB_SIZE_MAX, PATIENCE, &answer);
    /* Past its own limits, systemd closes a connection without a word. */
    if (r < 0)
        return r == -ECONNRESET ? REFUSED_BUSY : r;

    buffer_append(content, answer.body.data, answer.body.size);
    return answer.type >= REFUSED_FIRST ? (int)answer.type : -(int)answer.type;
}

static int ask(Operation operation, Buffer *content) {
    usec_t deadline = monotonic_now() + PATIENCE_WHEN_BUSY;

    for (usec_t pause = FIRST_PAUSE;; pause = MIN(2 * pause, LONGEST_PAUSE)) {
        int r = ask_once(operation, content);
        if (r != REFUSED_BUSY || monotonic_now() > deadline)
            return r;
        sleep_usec(pause);
    }
}

static int report(const Spool *spool, int r) {
    _cleanup_free_ char *directory = path_below(spool->root, dialect_spool_directory(spool->dialect));
    _cleanup_free_ char *path = xasprintf("%s/%s", directory, spool->user);

    switch (r) {
    case REFUSED_USER:
        if (spool->caller_is_root)
            return log_failure(EPERM, "The user %s cannot use this program (crontab)", spool->user);
        log_error("You (%s) are not allowed to use this program (crontab)", spool->user);
        return log_failure(EPERM, "See crontab(1) for more information");
    case REFUSED_NAME:
        return log_failure(EINVAL, "crontab: the spool cannot hold a crontab for the user %s", spool->user);
    case REFUSED_FILE:
        return log_failure(EPERM, "crontab: %s is a link, or not a file of %s's, so it is not read", path, spool->user);
    case REFUSED_RATE:
        return log_failure(EAGAIN, "crontab: too many edits: after %u in a row, one a second is allowed",
                           EDITS_IN_A_ROW_MAX);
    case REFUSED_BUSY:
        return log_failure(EBUSY, "crontab: the service is busy or failing; see crontimer-crontab.socket's status");
    case -ECONNREFUSED:
        return log_failure(ECONNREFUSED,
                           "crontab: crontimer-crontab.socket is not active; without it, only root can use crontab");
    case -EFBIG:
        return log_failure(EFBIG, "crontab: %s would be, or is, too large: the limit is %u MiB", path,
                           CRONTAB_SIZE_MAX >> 20);
    default:
        return log_errno(r, "crontab: %s", path);
    }
}

static int attempt(const Spool *spool, Operation operation, Buffer *content) {
    return spool->caller_is_root || spool->root ? spool_perform(spool, operation, content) : ask(operation, content);
}

static int perform(const Spool *spool, Operation operation, Buffer *content) {
    int r = attempt(spool, operation, content);

    if (r == -ENOENT && operation != OPERATION_PUT)
        return 0;
    return r != 0 ? report(spool, r) : 1;
}

int client_get(const Spool *spool, Buffer *content) {
    return perform(spool, OPERATION_GET, content);
}

static int change(const Spool *spool, Operation operation, Buffer *content) {
    _cleanup_(buffer_done) Buffer previous = {};

    /* cronie keeps the last version. One that cannot be read must not stand in the way of its replacement. */
    bool back_up = spool->dialect == DIALECT_CRONIE && attempt(spool, OPERATION_GET, &previous) == 0;

    int r = perform(spool, operation, content);
    if (r > 0 && back_up)
        backup_write(spool, &previous);
    return r;
}

int client_put(const Spool *spool, Buffer *content) {
    return content->size > CRONTAB_SIZE_MAX ? report(spool, -EFBIG) : change(spool, OPERATION_PUT, content);
}

int client_remove(const Spool *spool) {
    _cleanup_(buffer_done) Buffer nothing = {};

    return change(spool, OPERATION_REMOVE, &nothing);
}
