/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* A keeper is the parent of a run's processes. It starts children when the supervisor orders it to, adopts their
 * orphans, and tells how they end. A run's session is one, and so is the stub in the service of a job with settings. */

#include <sys/types.h>

#include "ipc/frame.h"

#define KEEPER_CHILDREN_MAX 8
#define KEEPER_SHELL 0
#define KEEPER_FRAME_MAX (4U << 20)

typedef enum KeeperMessage {
    KEEPER_CHANNEL = 1, /* to the stub, on its standard input: the socket for all the rest */
    KEEPER_READY,
    KEEPER_REFUSED, /* with the reason */
    KEEPER_SPAWN,   /* with a SpawnOrder and the text for the spawner */
    KEEPER_FINISH,  /* with the exit status, an int */
    KEEPER_NEWS,    /* with KeeperNews, after each order and each change */
} KeeperMessage;

typedef struct SpawnOrder {
    uint32_t child;
    uint32_t fds_given; /* a bit for each of the spawner's descriptors that is not -1 */
} SpawnOrder;

typedef struct KeeperNews {
    uint32_t n_spawns;
    pid_t children[KEEPER_CHILDREN_MAX]; /* 0 while there is none */
    int32_t shell_status;                /* as from wait(2) */
    usec_t cpu;                          /* of the shell and the orphans that have ended */
    uint64_t peak_memory;
    uint8_t has_children;
    uint8_t unit_signalled; /* PID 1 has sent a signal, as it does to a unit that stops */
} KeeperNews;

typedef struct Keeper Keeper;

/* Returns the child's PID. `fds` has FRAME_FDS_MAX entries, and stays the keeper's. */
typedef pid_t Spawner(Keeper *keeper, unsigned child, const int *fds, const char *text, size_t size);

struct Keeper {
    int channel;
    Spawner *spawn;
    void *userdata;
    /* It is a service's main process: it passes signals on to the shell, and stays for as long as any orphan does. */
    bool is_main;
    bool signalled_alone; /* by PID 1, because of KillMode= */
};

/* Says that it is ready, with `greeting`. Returns the exit status once the supervisor has finished or is gone, and the
 * children have ended. */
int keeper_serve(Keeper *keeper, const Buffer *greeting);
