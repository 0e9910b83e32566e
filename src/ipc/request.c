/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/digest.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/text.h"
#include "ipc/request.h"
#include "systemd/unit-text.h"

#define ANSWER_SECONDS 120
#define REQUEST_RUN 'r'
#define REQUEST_PATIENCE (5 * USEC_PER_SEC)
#define KICK_TRIES 100
#define KICK_PAUSE (50 * USEC_PER_MSEC)

static char *kick_path(const char *name) {
    return xasprintf(REQUEST_DIR "/%s", name);
}

/* A job's name may be too long for a socket's. */
static char *socket_path(const char *name) {
    return xasprintf(REQUEST_DIR "/%016" PRIx64, digest_strings(name, NULL));
}

static bool runner_is_there(Manager *manager, const char *name) {
    _cleanup_free_ char *state = NULL;

    return manager_get_active_state(manager, name, ".service", &state) >= 0 && !word_in(state, "inactive failed");
}

int request_leave_kick(const char *name, time_t since) {
    _cleanup_free_ char *path = kick_path(name);

    /* A link is made in one step, with its content, and needs no space. */
    return symlink(format_utc(since).text, path) < 0 && errno != EEXIST ? log_errno(errno, "Cannot create %s", path)
                                                                        : 0;
}

int request_kick(Manager *manager, const char *name, time_t since) {
    _cleanup_free_ char *path = kick_path(name), *runner = unit_of_runner(name);
    bool busy = runner_is_there(manager, runner);

    int r = request_leave_kick(name, since);
    if (r < 0)
        return r;

    /* A start that came after a runner had taken the kick would count as a manual one. */
    for (int try = 0; busy && try < KICK_TRIES; try++) {
        struct stat st;

        manager_signal_main(manager, runner, REQUEST_SIGNAL);
        sleep_usec(KICK_PAUSE);
        busy = runner_is_there(manager, runner);
        if (lstat(path, &st) < 0)
            return 0;
    }

    r = manager_start(manager, runner, ".service");
    if (r != 0)
        (void)unlink(path);
    return r == MANAGER_MASKED ? 0 : r;
}

bool request_take_kick(const char *name, time_t *ret_since) {
    _cleanup_free_ char *path = kick_path(name);
    TimeText since = {};

    return readlink(path, since.text, sizeof since.text - 1) > 0 && unlink(path) >= 0 &&
           parse_utc(since.text, ret_since) >= 0;
}

static int await_runner(Manager *manager, const char *name, int listener) {
    struct pollfd ready = {.fd = listener, .events = POLLIN};

    /* A runner that was just leaving sees neither the start nor the signal. Asking for the state first makes sure that
     * no second start follows one that was answered, which would count as another manual run. */
    for (int second = 0; second < ANSWER_SECONDS; second++) {
        bool busy = runner_is_there(manager, name), answered = poll(&ready, 1, 0) > 0;
        int r = 0;

        if (!answered && busy)
            manager_signal_main(manager, name, REQUEST_SIGNAL);
        else if (!answered)
            r = manager_start(manager, name, ".service");
        if (r == MANAGER_MASKED)
            return log_failure(EPERM, "%s.service is masked.", name);
        if (r < 0)
            return r;

        if (poll(&ready, 1, 1000) > 0) {
            int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
            return fd < 0 ? log_errno(errno, "Cannot accept the runner's connection") : fd;
        }
    }
    return log_failure(ETIMEDOUT, "%s.service did not answer. See systemctl status %s.service.", name, name);
}

int request_run(Manager *manager, const char *name, RunRequest request) {
    _cleanup_free_ char *path = socket_path(name), *lock_path = xasprintf("%s.lock", path),
                        *runner = unit_of_runner(name);
    _cleanup_close_ int lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    _cleanup_close_ int listener = lock < 0 || flock(lock, LOCK_EX) < 0 ? -errno : socket_listen(path);

    if (listener < 0)
        return log_errno(listener, "Cannot leave a request in %s", REQUEST_DIR);

    _cleanup_close_ int fd = await_runner(manager, runner, listener);
    (void)unlink(path);
    if (fd < 0)
        return fd;

    int r = frame_send_data(fd, REQUEST_RUN, &request, sizeof request, REQUEST_PATIENCE);
    return r < 0 ? log_errno(r, "Cannot send the request") : TAKE_FD(fd);
}

int request_take_run(const char *name, RunRequest *ret) {
    _cleanup_free_ char *path = socket_path(name);
    _cleanup_close_ int fd = socket_connect(path);
    _cleanup_(frame_done) Frame frame = {};

    /* Its owner was killed, or is stopped. Either way no further runner is to wait for it. */
    int r = fd < 0 ? fd : frame_receive(fd, sizeof *ret, REQUEST_PATIENCE, &frame);
    if (r == -ECONNREFUSED || r == -ETIMEDOUT)
        (void)unlink(path);
    if (r < 0 || frame.type != REQUEST_RUN || frame.body.size != sizeof *ret)
        return r < 0 ? r : -EBADMSG;

    memcpy(ret, frame.body.data, sizeof *ret);
    return TAKE_FD(fd);
}

bool request_is_pending(const char *name) {
    _cleanup_free_ char *path = kick_path(name);
    _cleanup_free_ char *socket = socket_path(name);
    struct stat st;

    return lstat(path, &st) >= 0 || lstat(socket, &st) >= 0;
}
