/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "runner/keeper-link.h"
#include "base/fs.h"

/* For the rest of a frame that has begun. */
#define PATIENCE (10 * USEC_PER_SEC)

static void lose(KeeperLink *link) {
    link->source = sd_event_source_disable_unref(link->source);
    closep(&link->fd);
}

static int on_frame(sd_event_source *source, int fd, uint32_t events, void *userdata) {
    _cleanup_(frame_done) Frame frame = {};
    KeeperLink *link = userdata;

    if (frame_receive(fd, link->ready ? sizeof link->news : KEEPER_FRAME_MAX, PATIENCE, &frame) < 0)
        lose(link);
    else if (link->ready && frame.type == KEEPER_NEWS && frame.body.size == sizeof link->news)
        memcpy(&link->news, frame.body.data, sizeof link->news);
    else if (!link->ready && !link->greeting.data) {
        link->ready = frame.type == KEEPER_READY;
        link->greeting = TAKE_VALUE(frame.body, (Buffer){});
    }

    if (link->on_news)
        link->on_news(link->userdata);
    return 0;
}

void keeper_link_open(KeeperLink *link, Supervisor *s, int fd, pid_t pid) {
    *link = (KeeperLink){.fd = fd, .pid = pid, .source = supervisor_watch(s, fd, on_frame, link)};
}

void keeper_link_done(KeeperLink *link) {
    lose(link);
    buffer_done(&link->greeting);
    *link = KEEPER_LINK_CLOSED;
}

void keeper_link_spawn(KeeperLink *link, unsigned child, const int *fds, const Buffer *text) {
    _cleanup_(buffer_done) Buffer body = {};
    Frame frame = {.type = KEEPER_SPAWN};
    SpawnOrder order = {.child = child};

    for (size_t i = 0; i < FRAME_FDS_MAX; i++)
        if (fds[i] >= 0) {
            order.fds_given |= BIT(i);
            frame.fds[frame.n_fds++] = fds[i];
        }
    buffer_append(&body, &order, sizeof order);
    if (text)
        buffer_append(&body, text->data, text->size);
    frame.body = body;

    link->n_spawns++;
    if (frame_send(link->fd, &frame, PATIENCE) < 0)
        lose(link);
}

void keeper_link_await_spawns(const KeeperLink *link, Supervisor *s) {
    for (usec_t deadline = monotonic_after(PATIENCE);
         link->fd >= 0 && link->news.n_spawns != link->n_spawns && monotonic_now() < deadline;)
        supervisor_step(s, deadline);
}

void keeper_link_finish(KeeperLink *link, int exit_status) {
    if (frame_send_data(link->fd, KEEPER_FINISH, &exit_status, sizeof exit_status, PATIENCE) < 0)
        lose(link);
}
