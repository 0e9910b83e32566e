/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <pwd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/text.h"
#include "base/users.h"

struct Lookup {
    Lookup *next;
    bool exists;
    uid_t uid;
};

void users_done(Users *users) {
    map_done(&users->by_name);
    for (Lookup *lookup; (lookup = users->lookups); free(lookup))
        users->lookups = lookup->next;
}

static void note(Users *users, const char *name, const struct passwd *entry) {
    Lookup *lookup = xcalloc(1, sizeof(Lookup));

    *lookup = (Lookup){.next = users->lookups, .exists = entry, .uid = entry ? entry->pw_uid : 0};
    *map_slot(&users->by_name, name) = users->lookups = lookup;
}

static void read_list(Users *users, const char *root) {
    _cleanup_free_ char *path = path_below(root, "/etc/passwd");
    _cleanup_fclose_ FILE *file = fopen(path, "re");

    users->list_read = true;
    users->has_list = file;
    for (const struct passwd *entry; file && (entry = fgetpwent(file));)
        note(users, entry->pw_name, entry);
}

UserStatus users_find(Users *users, const char *root, const char *name, uid_t *ret) {
    if (streq(name, "root")) {
        *ret = 0;
        return USER_EXISTS;
    }

    if (root && !users->list_read)
        read_list(users, root);
    else if (!root && !map_get(&users->by_name, name))
        note(users, name, getpwnam(name));

    const Lookup *lookup = map_get(&users->by_name, name);
    if (!lookup || !lookup->exists)
        return root && !users->has_list ? USER_UNKNOWABLE : USER_MISSING;
    *ret = lookup->uid;
    return USER_EXISTS;
}
