/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The supervisor's end of the line to a keeper. A stub has the job's user, so no PID that it names is believed. */

#include "ipc/keeper.h"
#include "runner/supervisor.h"

typedef struct KeeperLink {
    int fd; /* -1 once the keeper is gone */
    pid_t pid;
    sd_event_source *source;
    bool ready;
    Buffer greeting; /* or the reason for its refusal */
    KeeperNews news;
    uint32_t n_spawns;
    void (*on_news)(void *userdata); /* may be NULL */
    void *userdata;
} KeeperLink;

#define KEEPER_LINK_CLOSED ((KeeperLink){.fd = -1})

/* Takes over `fd`. */
void keeper_link_open(KeeperLink *link, Supervisor *s, int fd, pid_t pid);
void keeper_link_done(KeeperLink *link);

/* `fds` has FRAME_FDS_MAX entries, of which any may be -1. `text` may be NULL. */
void keeper_link_spawn(KeeperLink *link, unsigned child, const int *fds, const Buffer *text);
/* Returns once the keeper has answered for all, or is too slow. */
void keeper_link_await_spawns(const KeeperLink *link, Supervisor *s);
void keeper_link_finish(KeeperLink *link, int exit_status);

/* Whether that child lives, or may, because the keeper has yet to answer. */
static inline bool keeper_link_has(const KeeperLink *link, unsigned child) {
    return link->news.n_spawns != link->n_spawns || link->news.children[child] != 0;
}
