/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/text.h"
#include "spool/backup.h"

/* Under sudo, HOME may be another user's, who must not decide where root writes. */
static int open_own_directory(const char *path) {
    _cleanup_close_ int fd = open_directory(path, 0700);
    struct stat st;

    if (fd < 0)
        return fd;
    if (fstat(fd, &st) < 0)
        return -errno;
    return st.st_uid == getuid() ? TAKE_FD(fd) : -EPERM;
}

void backup_write(const Spool *spool, const Buffer *content) {
    const char *chosen = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");

    if (isempty(chosen) && isempty(home))
        return;

    _cleanup_free_ char *cache = isempty(chosen) ? xasprintf("%s/.cache", home) : xstrdup(chosen);
    _cleanup_free_ char *directory = xasprintf("%s/crontab", cache);
    _cleanup_free_ char *name =
        spool->uid == getuid() ? xstrdup("crontab.bak") : xasprintf("crontab.%s.bak", spool->user);
    _cleanup_close_ int parent = open_own_directory(cache);
    _cleanup_close_ int fd = parent < 0 ? parent : open_own_directory(directory);

    int r = fd < 0 ? fd : replace_file_at(fd, name, content, 0600, /* durable= */ false);
    if (r < 0)
        log_warning_errno(r, "crontab: cannot save a backup in %s", directory);
    else
        (void)printf("Backup of %s's previous crontab saved to %s/%s\n", spool->user, directory, name);
}
