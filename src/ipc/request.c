/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/digest.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/text.h"
#include "ipc/request.h"

#define ANSWER_SECONDS 120
#define KICK_TRIES 100
#define KICK_PAUSE (50 * USEC_PER_MSEC)

static char *kick_path(const char *name) {
    return xasprintf(REQUEST_DIR "/%s", name);
}

/* A job's name may be too long for a socket's. */
static struct sockaddr_un socket_address(const char *name) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};

    (void)sprintf(address.sun_path, REQUEST_DIR "/%016" PRIx64, digest_strings(name, NULL));
    return address;
}

static bool runner_is_there(Manager *manager, const char *name) {
    _cleanup_free_ char *state = NULL;

    return manager_get_active_state(manager, name, ".service", &state) >= 0 && !word_in(state, "inactive failed");
}

int request_kick(Manager *manager, const char *name, time_t since) {
    _cleanup_free_ char *path = kick_path(name);
    bool busy = runner_is_there(manager, name);

    /* A link is made in one step, with its content, and needs no space. */
    if (symlink(format_utc(since).text, path) < 0 && errno != EEXIST)
        return log_errno(errno, "Cannot create %s", path);

    /* A start that came after a runner had taken the kick would count as a manual one. */
    for (int try = 0; busy && try < KICK_TRIES; try++) {
        struct stat st;

        manager_signal_main(manager, name, REQUEST_SIGNAL);
        sleep_usec(KICK_PAUSE);
        busy = runner_is_there(manager, name);
        if (lstat(path, &st) < 0)
            return 0;
    }

    int r = manager_start(manager, name, ".service");
    if (r < 0)
        (void)unlink(path);
    return r == -ERFKILL ? 0 : r;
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
        if (r == -ERFKILL)
            return log_failure(ERFKILL, "%s.service is masked.", name);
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
    struct sockaddr_un address = socket_address(name);
    _cleanup_free_ char *lock_path = xasprintf("%s.lock", address.sun_path);
    _cleanup_close_ int lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    _cleanup_close_ int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);

    if (lock < 0 || listener < 0 || flock(lock, LOCK_EX) < 0 || (unlink(address.sun_path) < 0 && errno != ENOENT) ||
        bind(listener, (struct sockaddr *)&address, sizeof address) < 0 || listen(listener, 1) < 0)
        return log_errno(errno, "Cannot leave a request in %s", REQUEST_DIR);

    _cleanup_close_ int fd = await_runner(manager, name, listener);
    (void)unlink(address.sun_path);
    if (fd < 0)
        return fd;
    if (send(fd, &request, sizeof request, MSG_NOSIGNAL) < 0)
        return log_errno(errno, "Cannot send the request");
    return TAKE_FD(fd);
}

int request_take_run(const char *name, RunRequest *ret) {
    struct sockaddr_un address = socket_address(name);
    struct timeval patience = {.tv_sec = 5};

    if (access(address.sun_path, F_OK) < 0)
        return -ENOENT;

    _cleanup_close_ int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    bool connected = fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) >= 0 &&
                     connect(fd, (struct sockaddr *)&address, sizeof address) >= 0;
    if (!connected)
        (void)unlink(address.sun_path); /* its owner was killed */
    return connected && recv(fd, ret, sizeof *ret, 0) == sizeof *ret ? TAKE_FD(fd) : -ECONNRESET;
}

int request_reply(int fd, ReplyType type, const void *data, size_t size) {
    char first = (char)type;
    struct iovec parts[] = {{&first, 1}, {(void *)data, MIN(size, REPLY_SIZE_MAX - 1)}};

    if (fd < 0)
        return 0;
    return TEMP_FAILURE_RETRY(sendmsg(fd, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2}, MSG_NOSIGNAL)) < 0
               ? -errno
               : 0;
}

bool request_is_pending(const char *name) {
    _cleanup_free_ char *path = kick_path(name);
    struct sockaddr_un address = socket_address(name);
    struct stat st;

    return lstat(path, &st) >= 0 || lstat(address.sun_path, &st) >= 0;
}
