/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Which users a host has: by its name service, or under --root by that tree's /etc/passwd. Start from {}. */

#include <sys/types.h>

#include "base/map.h"

typedef struct Lookup Lookup;

typedef struct Users {
    Lookup *lookups;
    Map by_name;
    bool list_read, has_list;
} Users;

void users_done(Users *users);

/* 1, 0, or -ENODATA for a tree without a list of users. Each name is looked up once. */
int users_find(Users *users, const char *root, const char *name, uid_t *ret);

static inline int users_have(Users *users, const char *root, const char *name) {
    return users_find(users, root, name, &(uid_t){0});
}
