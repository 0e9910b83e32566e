/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <fcntl.h>
#include <signal.h>
#include <syslog.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/text.h"
#include "crontab/trust.h"
#include "spool/spool.h"

/* The lines that cron writes, for the rules that watch for them. */
static void audit(const Spool *spool, const char *event, const char *detail) {
    if (spool->root)
        return;
    openlog("crontab", LOG_PID, LOG_CRON);
    syslog(LOG_NOTICE, "(%s) %s (%s)", spool->caller, event, detail);
    closelog();
}

static int is_listed(const Spool *spool, const char *list) {
    _cleanup_free_ char *path = path_below(spool->root, list);
    _cleanup_(buffer_done) Buffer names = {};
    char *state = NULL;

    int r = read_file_at(AT_FDCWD, path, SIZE_MAX, &names);
    if (r < 0)
        return r;

    for (const char *line = strtok_r(names.data, "\r\n", &state); line; line = strtok_r(NULL, "\r\n", &state)) {
        const char *rest = startswith(skip_blanks(line), spool->user);

        if (rest && !*skip_blanks(rest))
            return true;
    }
    return false;
}

/* A list that exists but cannot be read lets nobody in. */
static bool is_allowed(const Spool *spool) {
    if (spool->uid == 0 || (spool->caller_is_root && spool->dialect == DIALECT_CRONIE))
        return true;

    int r = is_listed(spool, "/etc/cron.allow");
    if (r != -ENOENT)
        return r > 0;

    r = is_listed(spool, "/etc/cron.deny");
    return r == -ENOENT ? spool->dialect == DIALECT_DEBIAN : r == 0;
}

static int get(const Spool *spool, int directory, Buffer *content) {
    int flags = O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK | (spool->caller_is_root ? 0 : O_NOFOLLOW);
    _cleanup_close_ int fd = openat(directory, spool->user, flags);
    struct stat st, parent;

    if (fd < 0 || fstat(fd, &st) < 0 || fstat(directory, &parent) < 0)
        return errno == ELOOP ? REFUSED_FILE : -errno;

    /* A file of root's may be any secret, if it has another name too or if others could have linked it here. */
    bool theirs =
        st.st_uid == spool->uid || (st.st_uid == 0 && st.st_nlink <= 1 && !(parent.st_mode & (S_IWGRP | S_IWOTH)));
    if (!S_ISREG(st.st_mode) || !(theirs || spool->caller_is_root))
        return REFUSED_FILE;
    return read_all(fd, CRONTAB_SIZE_MAX, content);
}

static int fill(const Spool *spool, int directory, int fd, const Buffer *content) {
    struct stat st;

    int r = write_all(fd, content->data, content->size);
    if (r < 0)
        return r;
    if (fstat(directory, &st) < 0 || fchmod(fd, 0600) < 0)
        return -errno;

    /* Debian's own crontab(1) leaves its files in the spool's group, and cronie's in the caller's. */
    gid_t gid = spool->dialect == DIALECT_DEBIAN ? st.st_gid : spool->gid;
    if (geteuid() == 0 && fchown(fd, spool->uid, gid) < 0)
        return -errno;
    return fsync(fd) < 0 ? -errno : 0;
}

static int put(const Spool *spool, const char *path, int directory, const Buffer *content) {
    /* Every cron ignores a name that starts with a dot. */
    _cleanup_free_ char *temporary = xasprintf("%s/.new.XXXXXX", path);
    _cleanup_close_ int fd = mkostemp(temporary, O_CLOEXEC);
    if (fd < 0)
        return -errno;

    int r = fill(spool, directory, fd, content);
    if (r >= 0 && renameat(AT_FDCWD, temporary, directory, spool->user) < 0)
        r = -errno;
    if (r < 0)
        (void)unlink(temporary);
    return r;
}

static int change(const Spool *spool, const char *path, int directory, const Buffer *content) {
    sigset_t all, before;
    int r;

    /* So that no temporary file is left behind, and no change goes unlogged. */
    (void)sigfillset(&all);
    (void)sigprocmask(SIG_BLOCK, &all, &before);
    if (content)
        r = put(spool, path, directory, content);
    else
        r = unlinkat(directory, spool->user, 0) < 0 ? -errno : 0;
    if (r >= 0) {
        audit(spool, content ? "REPLACE" : "DELETE", spool->user);
        r = fsync(directory) < 0 ? -errno : 0;
    }
    (void)sigprocmask(SIG_SETMASK, &before, NULL);
    return r;
}

/* An image that is being built may not have the spool yet. */
static void make_spool(const char *path) {
    _cleanup_free_ char *parent = xstrndup(path, (size_t)(path_filename(path) - path));

    (void)mkdir(parent, 0755);
    (void)mkdir(path, 0700);
}

int spool_perform(const Spool *spool, Operation operation, Buffer *content) {
    _cleanup_free_ char *path = path_below(spool->root, dialect_spool_directory(spool->dialect));

    if (!*spool->user || *spool->user == '.' || strchr(spool->user, '/') ||
        trust_name(spool->user, FORMAT_USER, spool->dialect).cause)
        return REFUSED_NAME;
    if (!is_allowed(spool)) {
        audit(spool, "AUTH", "crontab command not allowed");
        return REFUSED_USER;
    }

    if (operation == OPERATION_PUT && access(path, F_OK) < 0)
        make_spool(path);

    _cleanup_close_ int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0)
        return -errno;
    if (operation == OPERATION_GET)
        return get(spool, directory, content);
    return change(spool, path, directory, operation == OPERATION_PUT ? content : NULL);
}
