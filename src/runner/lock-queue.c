/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/byte-lock.h"
#include "base/digest.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/paths.h"
#include "runner/lock-queue.h"

#define LOCK_DIR RUNTIME_DIR "/locks"
#define END_OF_QUEUE (PID_RANGE * INT32_MAX)

static off_t place_of(const LockQueue *queue) {
    return queue->turn * PID_RANGE + getpid();
}

static char *path_of(const Job *job) {
    _cleanup_free_ char *name = xstrndup(job->options.lock, job->options.lock_length);

    return xasprintf(LOCK_DIR "/%016" PRIx64, digest_strings(job->user, name, NULL));
}

/* The last to leave deletes the file, so it is opened under the directory's lock, which also orders the turns. */
static int lock_directory(void) {
    _cleanup_close_ int directory = open_directory(LOCK_DIR, 0700);

    return directory < 0 ? directory : TEMP_FAILURE_RETRY(flock(directory, LOCK_EX)) < 0 ? -errno : TAKE_FD(directory);
}

int lock_queue_join(LockQueue *queue, const Job *job, int64_t turn) {
    _cleanup_close_ int directory = lock_directory();
    _cleanup_free_ char *path = path_of(job);
    _cleanup_close_ int fd = directory < 0 ? -1 : open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);

    if (fd < 0)
        return log_errno(directory < 0 ? directory : errno, "Cannot open the CRON_LOCK of %s", job->name);

    off_t last = 0;
    for (off_t later; (later = byte_lock_find(fd, last + 1, END_OF_QUEUE)) >= 0;)
        last = later;
    queue->turn = turn ?: last / PID_RANGE + 1;

    int r = byte_lock_set(fd, F_WRLCK, place_of(queue), 1);
    if (r < 0)
        return log_errno(r, "Cannot take the CRON_LOCK of %s", job->name);
    queue->fd = TAKE_FD(fd);
    return 0;
}

bool lock_queue_has_turn(const LockQueue *queue, const Job *job) {
    off_t place = 0;

    for (unsigned ahead = 0; ahead < job->options.lock_room; ahead++) {
        place = byte_lock_find_first(queue->fd, place + 1, place_of(queue));
        if (place < 0)
            return true;
    }
    return false;
}

void lock_queue_leave(LockQueue *queue, const Job *job, int signal) {
    if (queue->fd < 0)
        return;

    _cleanup_close_ int directory = lock_directory();
    _cleanup_free_ char *path = path_of(job);
    off_t place = 0;

    (void)byte_lock_set(queue->fd, F_UNLCK, 0, 0);
    if (byte_lock_find(queue->fd, 0, END_OF_QUEUE) < 0)
        (void)unlink(path);
    /* Jobs may give one lock different numbers. Whoever is missed here looks again by itself. */
    for (unsigned n = 0;
         n <= job->options.lock_room && (place = byte_lock_find_first(queue->fd, place + 1, END_OF_QUEUE)) >= 0; n++)
        (void)kill((pid_t)(place % PID_RANGE), signal);
    closep(&queue->fd);
}
