/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/capture.h"
#include "base/fs.h"

static int spawn(const char *const *argv, const char *const *environment, int output, pid_t *ret) {
    posix_spawn_file_actions_t actions;

    if (posix_spawn_file_actions_init(&actions) != 0 ||
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) != 0 ||
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0) != 0)
        out_of_memory();

    int r = posix_spawnp(ret, argv[0], &actions, NULL, (char *const *)argv, (char *const *)environment);
    (void)posix_spawn_file_actions_destroy(&actions);
    return -r;
}

int capture_program(const char *const *argv, const char *const *environment, size_t limit, Buffer *out) {
    int fds[2], status;
    pid_t pid;

    if (pipe2(fds, O_CLOEXEC) < 0)
        return -errno;

    _cleanup_close_ int reader = fds[0], writer = fds[1];
    int r = spawn(argv, environment, writer, &pid);
    if (r < 0)
        return r;
    closep(&writer);

    r = read_all(reader, limit, out);
    closep(&reader);
    if (waitpid(pid, &status, 0) < 0)
        return -errno;
    if (r < 0)
        return r;
    return WIFEXITED(status) ? WEXITSTATUS(status) : -ECANCELED;
}
