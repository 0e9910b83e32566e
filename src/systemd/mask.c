/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "systemd/mask.h"
#include "base/alloc.h"
#include "base/fs.h"
#include "base/strv.h"

static const char *const directories[] = {"/etc/systemd/system", "/run/systemd/system"};

/* systemd takes an empty file for a mask, as it does a link to /dev/null. */
static bool is_mask(const char *root, const char *directory, const char *unit) {
    _cleanup_free_ char *path = xasprintf("%s%s/%s", root ?: "", directory, unit);
    struct stat st;

    return stat(path, &st) >= 0 && st.st_size == 0 && !S_ISDIR(st.st_mode);
}

bool unit_is_masked(const char *root, const char *unit) {
    return is_mask(root, directories[0], unit) || is_mask(root, directories[1], unit);
}

char **list_masked_units(const char *root) {
    char **masked = NULL;

    FOREACH_ARRAY(directory, directories, ELEMENTSOF(directories)) {
        _cleanup_free_ char *path = path_below(root, *directory);
        _cleanup_(strv_freep) char **units = NULL;

        exit_if_host_failed(list_directory(path, &units), path);
        STRV_FOREACH(unit, units)
            if (is_mask(root, *directory, *unit))
                strv_consume(&masked, xstrdup(*unit));
    }
    return masked;
}
