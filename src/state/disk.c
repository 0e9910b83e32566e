/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/paths.h"
#include "base/process.h"
#include "state/disk.h"

#define PATIENCE_MSEC 2000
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

int disk_write(DiskWork *work, const void *argument, int fd) {
    _cleanup_close_ int lock = open(STALL_LOCK, O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
    int done[2], status;

    if (is_stalled(lock))
        return -EBUSY;
    if (pipe2(done, O_CLOEXEC) < 0)
        return -errno;

    _cleanup_close_ int ours = done[0], theirs = done[1];
    pid_t pid = fork();
    if (pid < 0)
        return -errno;
    if (pid == 0) {
        close_inherited((int[]){fd, lock, theirs}, 3);
        _exit(-work(argument));
    }

    closep(&theirs);
    if (!ends_in_time(pid, ours)) {
        (void)fcntl(lock, F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK});
        return -ETIMEDOUT;
    }
    if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
        return -errno;
    return WIFEXITED(status) ? -WEXITSTATUS(status) : -EINTR;
}
