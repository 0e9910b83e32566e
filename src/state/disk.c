/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <stdalign.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/byte-lock.h"
#include "base/fs.h"
#include "base/paths.h"
#include "base/process.h"
#include "state/disk.h"

#define PATIENCE_MSEC 2000
#define OVERWRITE_STACK_SIZE (64 << 10)
/* Each stalled child holds a shared lock on it, which ends with the child. */
#define STALL_LOCK RUNTIME_DIR "/disk.lock"

static bool is_stalled(int lock) {
    struct flock holder = {.l_type = F_WRLCK};

    return fcntl(lock, F_OFD_GETLK, &holder) >= 0 && holder.l_type != F_UNLCK;
}

/* On a crowded host a child may be slow only for want of a CPU, which is no reason to go on without the write. */
static bool ends_in_time(pid_t pid, int done) {
    for (Process child; TEMP_FAILURE_RETRY(poll(&(struct pollfd){done, POLLIN, 0}, 1, PATIENCE_MSEC)) == 0;)
        if (process_read(pid, &child) < 0 || (child.state != 'R' && child.state != 'Z'))
            return false;
    return true;
}

/* What a child of either kind holds on to. */
typedef struct Watch {
    int lock;
    int done[2]; /* the pipe is closed when the child ends */
} Watch;

static void watch_done(Watch *watch) {
    closep(&watch->lock);
    closep(&watch->done[0]);
    closep(&watch->done[1]);
}

static int watch_open(Watch *ret) {
    *ret = (Watch){open(STALL_LOCK, O_RDONLY | O_CREAT | O_CLOEXEC, 0600), {-1, -1}};

    return is_stalled(ret->lock) ? -EBUSY : pipe2(ret->done, O_CLOEXEC) < 0 ? -errno : 0;
}

static int await_child(Watch *watch, pid_t pid) {
    int status;

    closep(&watch->done[1]);
    if (!ends_in_time(pid, watch->done[0])) {
        (void)byte_lock_try(watch->lock, F_RDLCK, 0, 0);
        return -ETIMEDOUT;
    }
    if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
        return -errno;
    return WIFEXITED(status) ? -WEXITSTATUS(status) : -EINTR;
}

int disk_write(DiskWork *work, const void *argument) {
    _cleanup_(watch_done) Watch watch;

    int r = watch_open(&watch);
    if (r < 0)
        return r;

    pid_t pid = fork();
    if (pid == 0) {
        close_inherited((int[]){watch.lock, watch.done[1]}, 2);
        _exit(-work(argument));
    }
    return pid < 0 ? -errno : await_child(&watch, pid);
}

int overwrite_synced(const char *path, const char *text, size_t size) {
    _cleanup_close_ int fd = open(path, O_WRONLY | O_CLOEXEC);

    int r = fd < 0 ? -errno : write_at_start(fd, text, size);
    return r >= 0 && fdatasync(fd) < 0 ? -errno : r;
}

/* All that the child of disk_overwrite() touches, but for errno. It sets that only if it fails. */
typedef struct Overwrite {
    alignas(16) char stack[OVERWRITE_STACK_SIZE];
    int fds[3];
    size_t size;
    char text[];
} Overwrite;

static int overwrite_in_child(void *argument) {
    const Overwrite *overwrite = argument;

    for (int i = 0; i < 3; i++)
        (void)dup2(overwrite->fds[i], i);
    closefrom(3);
    return -overwrite_synced("/proc/self/fd/0", overwrite->text, overwrite->size);
}

int disk_overwrite(int fd, const Buffer *text) {
    _cleanup_(watch_done) Watch watch;

    int r = watch_open(&watch);
    if (r < 0)
        return r;

    Overwrite *overwrite = must_allocate(malloc(sizeof(Overwrite) + text->size));
    memcpy(overwrite->fds, (int[]){fd, watch.lock, watch.done[1]}, sizeof overwrite->fds);
    memcpy(overwrite->text, text->data, overwrite->size = text->size);

    pid_t pid = clone(overwrite_in_child, overwrite->stack + sizeof overwrite->stack, CLONE_VM | SIGCHLD, overwrite);
    r = pid < 0 ? -errno : await_child(&watch, pid);
    if (r != -ETIMEDOUT)
        free(overwrite);
    return r; // NOLINT(clang-analyzer-unix.Malloc): a child that is left behind keeps it.
}
