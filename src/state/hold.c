/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/strv.h"
#include "base/text.h"
#include "state/hold.h"

static const char *const pause_directories[] = {PAUSED_DIR, RUNTIME_PAUSED_DIR};

bool cron_is_masked(const char *root) {
    /* These names are aliases, and systemd does not carry a mask over from an alias. */
    static const char *const links[] = {
        "/etc/systemd/system/cron.service",      "/etc/systemd/system/crond.service",
        "/etc/systemd/system/crontimer.service", "/run/systemd/system/cron.service",
        "/run/systemd/system/crond.service",     "/run/systemd/system/crontimer.service",
    };

    FOREACH_ARRAY(link, links, ELEMENTSOF(links)) {
        _cleanup_free_ char *path = path_below(root, *link);
        char target[16] = "";

        if (readlink(path, target, sizeof target - 1) > 0 && streq(target, "/dev/null"))
            return true;
    }
    return false;
}

bool cron_is_active(const char *root) {
    _cleanup_free_ char *path = path_below(root, ACTIVE_MARKER);

    return access(path, F_OK) >= 0;
}

bool pause_is_set(const char *root, const char *name) {
    FOREACH_ARRAY(directory, pause_directories, ELEMENTSOF(pause_directories)) {
        _cleanup_free_ char *below = path_below(root, *directory), *path = xasprintf("%s/%s", below, name);

        if (access(path, F_OK) >= 0)
            return true;
    }
    return false;
}

static int create_marker(const char *path, const char *name) {
    _cleanup_close_ int directory = open_directory(path, 0700);
    if (directory < 0)
        return directory;

    _cleanup_close_ int fd = openat(directory, name, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    return fd < 0 || fsync(directory) < 0 ? -errno : 0;
}

int pause_set(const char *name) {
    (void)mkdir(STATE_DIR, 0755);

    int r = create_marker(PAUSED_DIR, name);
    if (r >= 0)
        return 0;
    if (create_marker(RUNTIME_PAUSED_DIR, name) < 0)
        return log_errno(r, "Cannot pause %s", name);
    log_warning_errno(r, "The pause of %s lasts only until the next boot: cannot write to %s", name, PAUSED_DIR);
    return 0;
}

int pause_clear(const char *name) {
    FOREACH_ARRAY(path, pause_directories, ELEMENTSOF(pause_directories)) {
        _cleanup_close_ int directory = open(*path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

        if ((directory < 0 || faccessat(directory, name, F_OK, 0) < 0) && errno == ENOENT)
            continue;
        if (directory < 0 || unlinkat(directory, name, 0) < 0 || fsync(directory) < 0)
            return log_errno(errno, "Cannot resume %s", name);
    }
    return 0;
}

int pause_list(const char *root, char ***ret) {
    _cleanup_(strv_freep) char **all = NULL;
    size_t n = 0;

    FOREACH_ARRAY(directory, pause_directories, ELEMENTSOF(pause_directories)) {
        _cleanup_free_ char *path = path_below(root, *directory);
        _cleanup_free_ char **names = NULL;

        int r = list_directory(path, &names);
        if (r < 0)
            return r;
        STRV_FOREACH(name, names) {
            all = grow(all, n + 2, sizeof(char *));
            all[n++] = *name;
            all[n] = NULL;
        }
    }
    *ret = TAKE_PTR(all);
    return 0;
}

Skip hold_on_job(const char *name) {
    if (!cron_is_active(NULL) || cron_is_masked(NULL))
        return SKIP_STOPPED;
    return pause_is_set(NULL, name) || pause_is_set(NULL, PAUSE_ALL) ? SKIP_PAUSED : SKIP_NONE;
}
