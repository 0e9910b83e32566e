/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "ipc/frame.h"

typedef struct Head {
    uint32_t type, size;
} Head;

typedef union Control {
    struct cmsghdr header;
    char space[CMSG_SPACE(FRAME_FDS_MAX * sizeof(int))];
} Control;

void frame_done(Frame *frame) {
    buffer_done(&frame->body);
    FOREACH_ARRAY(fd, frame->fds, frame->n_fds)
        closep(fd);
    frame->n_fds = 0;
}

static void take_descriptors(struct msghdr *message, Frame *frame) {
    const struct cmsghdr *header = CMSG_FIRSTHDR(message);

    if (header && header->cmsg_type == SCM_RIGHTS) {
        frame->n_fds = (header->cmsg_len - CMSG_LEN(0)) / sizeof(int);
        memcpy(frame->fds, CMSG_DATA(header), frame->n_fds * sizeof(int));
    }
}

/* Moves all of the message, which it uses up. Descriptors go with the first byte; those that come go to `received`. */
static int transfer(int fd, struct msghdr *message, usec_t deadline, Frame *received) {
    while (message->msg_iovlen > 0) {
        ssize_t n = received ? recvmsg(fd, message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC)
                             : sendmsg(fd, message, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (n == 0 || (n < 0 && errno != EAGAIN))
            return n == 0 ? -ECONNRESET : -errno;

        if (n < 0) {
            usec_t left = deadline - monotonic_now();

            if (left <= 0)
                return -ETIMEDOUT;
            (void)poll(&(struct pollfd){fd, received ? POLLIN : POLLOUT, 0}, 1,
                       (int)MIN(left / USEC_PER_MSEC + 1, INT_MAX));
            continue;
        }

        if (received)
            take_descriptors(message, received);
        message->msg_controllen = 0;
        for (; message->msg_iovlen > 0 && (size_t)n >= message->msg_iov->iov_len; message->msg_iovlen--)
            n -= (ssize_t)message->msg_iov++->iov_len;
        if (n > 0)
            *message->msg_iov =
                (struct iovec){(char *)message->msg_iov->iov_base + n, message->msg_iov->iov_len - (size_t)n};
    }
    return 0;
}

int frame_send(int fd, const Frame *frame, usec_t patience) {
    size_t fds_size = frame->n_fds * sizeof(int);
    Control control = {.space = {}};
    struct iovec parts[] = {
        {&(Head){frame->type, (uint32_t)frame->body.size}, sizeof(Head)},
        {frame->body.data, frame->body.size},
    };
    struct msghdr message = {
        .msg_iov = parts,
        .msg_iovlen = ELEMENTSOF(parts),
        .msg_control = &control,
        .msg_controllen = fds_size > 0 ? CMSG_SPACE(fds_size) : 0,
    };

    control.header = (struct cmsghdr){CMSG_LEN(fds_size), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(&control.header), frame->fds, fds_size);
    return transfer(fd, &message, monotonic_after(patience), /* received= */ NULL);
}

int frame_receive(int fd, size_t size_max, usec_t patience, Frame *ret) {
    _cleanup_(frame_done) Frame frame = {};
    usec_t deadline = monotonic_after(patience);
    Control control;
    Head head;
    struct iovec part = {&head, sizeof head};
    struct msghdr message = {
        .msg_iov = &part, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};

    int r = transfer(fd, &message, deadline, &frame);
    if (r < 0)
        return r;
    if (head.size > size_max)
        return -EFBIG;

    frame.type = head.type;
    frame.body = (Buffer){.data = xcalloc(head.size + 1UL, 1), .size = head.size, .capacity = head.size + 1UL};
    part = (struct iovec){frame.body.data, head.size};
    r = transfer(fd, &(struct msghdr){.msg_iov = &part, .msg_iovlen = head.size > 0}, deadline, &frame);
    if (r >= 0)
        *ret = TAKE_VALUE(frame, (Frame){});
    return r;
}

static int open_socket(const char *path, struct sockaddr_un *ret_address) {
    *ret_address = (struct sockaddr_un){.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof ret_address->sun_path)
        return -ENAMETOOLONG;
    (void)stpcpy(ret_address->sun_path, path);

    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return fd < 0 ? -errno : fd;
}

int socket_connect(const char *path) {
    struct sockaddr_un address;
    _cleanup_close_ int fd = open_socket(path, &address);

    if (fd < 0)
        return fd;
    return connect(fd, (struct sockaddr *)&address, sizeof address) < 0 ? -errno : TAKE_FD(fd);
}

int socket_listen(const char *path) {
    _cleanup_free_ char *unready = xasprintf("%s.%i", path, getpid());
    struct sockaddr_un address;
    _cleanup_close_ int fd = open_socket(unready, &address);

    if (fd < 0)
        return fd;
    (void)unlink(unready);
    if (bind(fd, (struct sockaddr *)&address, sizeof address) >= 0 && listen(fd, SOMAXCONN) >= 0 &&
        rename(unready, path) >= 0)
        return TAKE_FD(fd);

    int r = -errno;
    (void)unlink(unready);
    return r;
}
