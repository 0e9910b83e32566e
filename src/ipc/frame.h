/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The one framing of our private sockets, which are streams: a type, a body, and perhaps descriptors. */

#include "base/buffer.h"
#include "base/clock.h"

#define FRAME_FDS_MAX 4

typedef struct Frame {
    uint32_t type;
    Buffer body;
    int fds[FRAME_FDS_MAX];
    size_t n_fds;
} Frame;

/* Closes the descriptors that were not taken. */
void frame_done(Frame *frame);

/* Each gives up with -ETIMEDOUT after `patience`, however slowly the other side works; with 0 it never waits. A failure
 * may leave half a frame on the socket. */
int frame_send(int fd, const Frame *frame, usec_t patience);
/* -ECONNRESET if the other side has closed, and -EFBIG for a body past `size_max`. */
int frame_receive(int fd, size_t size_max, usec_t patience, Frame *ret);

static inline int frame_send_data(int fd, uint32_t type, const void *data, size_t size, usec_t patience) {
    return frame_send(fd, &(Frame){.type = type, .body = {.data = (char *)data, .size = size}}, patience);
}

/* These return the socket. socket_listen() replaces any old one, and the path appears only when it is ready. */
int socket_connect(const char *path);
int socket_listen(const char *path);
