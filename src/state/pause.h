/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* A pause is an empty file with the job's name, which follows the job through a rename. Its owner is who paused it. */

#include "base/macro.h"

/* In place of a job's name: every job, also those added later. */
#define PAUSE_ALL "all"

typedef enum Pauser {
    PAUSER_NONE,
    PAUSER_USER,
    PAUSER_ROOT,
} Pauser;

extern const char *const pause_directories[2];

/* For these, only the marker of that name counts. */
bool pause_is_set(const char *name);
Pauser pause_set_by(const char *name);

static inline bool pause_holds_job(const char *name) {
    return pause_is_set(name) || pause_is_set(PAUSE_ALL);
}

/* A pause on a full or read-only disk holds until the next boot, with a warning. It is root's until it is signed. */
int pause_set(const char *name);
int pause_sign(const char *name, uid_t uid);
int pause_clear(const char *name);
/* The names with a pause of their own, PAUSE_ALL among them. */
int pause_list(const char *root, char ***ret);
