/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Which users a host has: by its name service, or under --root by that tree's /etc/passwd. Start from {}. */

#include <sys/types.h>

#include "base/map.h"

typedef enum UserStatus {
    USER_MISSING,
    USER_EXISTS,
    USER_UNKNOWABLE, /* in a tree without a list of users */
} UserStatus;

typedef struct Lookup Lookup;

typedef struct Users {
    Lookup *lookups;
    Map by_name;
    bool list_read, has_list;
} Users;

void users_done(Users *users);

/* Each name is looked up once. */
UserStatus users_find(Users *users, const char *root, const char *name, uid_t *ret);

static inline UserStatus users_status(Users *users, const char *root, const char *name) {
    return users_find(users, root, name, &(uid_t){0});
}
