/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/strv.h"
#include "state/pause.h"

const char *const pause_directories[] = {PAUSED_DIR, RUNTIME_PAUSED_DIR};

/* Not allocated: a new marker is root's until it is signed, so nothing may end the process in between. */
typedef struct MarkerPath {
    char text[PATH_MAX];
} MarkerPath;

static MarkerPath marker_path(const char *directory, const char *name) {
    MarkerPath path;

    (void)snprintf(path.text, sizeof path.text, "%s/%s", directory, name);
    return path;
}

bool pause_is_set(const char *name) {
    return access(marker_path(PAUSED_DIR, name).text, F_OK) >= 0 ||
           access(marker_path(RUNTIME_PAUSED_DIR, name).text, F_OK) >= 0;
}

Pauser pause_set_by(const char *name) {
    Pauser pauser = PAUSER_NONE;

    FOREACH_ARRAY(directory, pause_directories, ELEMENTSOF(pause_directories)) {
        MarkerPath path = marker_path(*directory, name);
        struct stat st;

        if (lstat(path.text, &st) >= 0)
            pauser = MAX(pauser, st.st_uid == 0 ? PAUSER_ROOT : PAUSER_USER);
        else
            exit_if_host_failed(errno, path.text);
    }
    return pauser;
}

int pause_sign(const char *name, uid_t uid) {
    int r = 0;

    /* On a read-only disk, root's marker in /run outranks a user's in /var. */
    FOREACH_ARRAY(directory, pause_directories, ELEMENTSOF(pause_directories))
        if (lchown(marker_path(*directory, name).text, uid, (gid_t)-1) < 0 && errno != ENOENT && errno != EROFS)
            r = log_errno(errno, "Cannot note who paused %s", name);
    return r;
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
