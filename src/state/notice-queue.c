/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/digest.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/strv.h"
#include "base/text.h"
#include "state/disk.h"
#include "state/notice-queue.h"

#define RESTORED_MARKER ".restored"

static int open_queue(const char *root, const char *directory) {
    _cleanup_free_ char *path = path_below(root, directory);

    return open_directory(path, 0700);
}

static int list_queue(const char *root, const char *directory, char ***ret) {
    _cleanup_free_ char *path = path_below(root, directory);

    return list_directory(path, ret);
}

static char *path_of(const char *root, const char *directory, const char *name) {
    _cleanup_free_ char *below = path_below(root, directory);

    return text_join(below, "/", name, NULL);
}

static int read_text(const char *root, const char *directory, const char *name, Buffer *out) {
    _cleanup_free_ char *path = path_of(root, directory, name);

    return read_file_at(AT_FDCWD, path, NOTICE_SIZE_MAX, out);
}

static int write_text(const char *root, const char *directory, const char *name, const Buffer *text) {
    _cleanup_close_ int fd = open_queue(root, directory);

    return fd < 0 ? fd : replace_file_at(fd, name, text, 0600, /* durable= */ streq(directory, NOTICE_DIR));
}

int notice_queue_list(const char *root, char ***ret_names) {
    return list_queue(root, RUNTIME_NOTICE_DIR, ret_names);
}

int notice_queue_read(const char *root, const char *name, Notice *ret) {
    _cleanup_(buffer_done) Buffer text = {};

    int r = read_text(root, RUNTIME_NOTICE_DIR, name, &text);
    return r < 0 ? r : notice_parse(text.data, ret);
}

int notice_queue_update(const char *root, const char *name, const Notice *notice) {
    _cleanup_(buffer_done) Buffer text = {};

    notice_format(notice, &text);
    return write_text(root, RUNTIME_NOTICE_DIR, name, &text);
}

void notice_queue_remove(const char *root, const char *name) {
    _cleanup_free_ char *path = path_of(root, RUNTIME_NOTICE_DIR, name);

    (void)remove(path);
}

/* Makes the copy of one notice what /run says, which may be that there is none. */
static int save_one(const char *root, const char *name) {
    _cleanup_(buffer_done) Buffer current = {}, saved = {};
    _cleanup_free_ char *copy = path_of(root, NOTICE_DIR, name), *state = path_below(root, STATE_DIR);

    int r = read_text(root, RUNTIME_NOTICE_DIR, name, &current);
    if (r == -ENOENT)
        return access(copy, F_OK) >= 0 && remove(copy) < 0 && errno != ENOENT ? -errno : 0;
    if (r < 0 || (read_text(root, NOTICE_DIR, name, &saved) >= 0 && streq(saved.data, current.data)))
        return r;

    (void)mkdir(state, 0755);
    return write_text(root, NOTICE_DIR, name, &current);
}

typedef struct Changes {
    const char *root;
    char *const *names;
} Changes;

static int save_changes(const void *argument) {
    const Changes *changes = argument;
    int result = 0;

    STRV_FOREACH(name, changes->names) {
        int r = save_one(changes->root, *name);

        result = MIN(result, r);
    }
    return result;
}

int notice_queue_save_only(const char *root, char *const *names) {
    return disk_write(save_changes, &(Changes){root, names});
}

int notice_queue_add(const char *root, const Notice *notice) {
    _cleanup_free_ char *owner = xasprintf("-%016" PRIx64, digest_strings(notice->texts[NOTICE_USER], NULL));
    _cleanup_(strv_freep) char **names = NULL, **changed = NULL;
    uint64_t place = (uint64_t)notice->time;

    (void)notice_queue_list(root, &names);
    size_t n = strv_length(names), n_owned = 0;

    /* A clock that was set back must not put a recovery before its failure. */
    if (n > 0)
        place = MAX(place, strtoull(names[n - 1], NULL, 10) + 1);
    while (n-- > 0)
        if (endswith(names[n], owner) && ++n_owned >= NOTICES_PER_USER_MAX) {
            log_warning("%s has %i notices that are not sent, so the oldest is dropped.", notice->texts[NOTICE_USER],
                        NOTICES_PER_USER_MAX);
            notice_queue_remove(root, names[n]);
            strv_consume(&changed, xstrdup(names[n]));
        }

    char *name = xasprintf("%020" PRIu64 "-%i%s", place, getpid(), owner);
    strv_consume(&changed, name);
    int r = notice_queue_update(root, name, notice);
    if (r < 0)
        return log_errno(r, "Cannot keep a notice about %s in %s", notice->texts[NOTICE_JOB], RUNTIME_NOTICE_DIR);

    r = notice_queue_save_only(root, changed);
    if (r < 0)
        log_warning_errno(r, "A notice about %s is not safe from a reboot yet: cannot write to %s",
                          notice->texts[NOTICE_JOB], NOTICE_DIR);
    return 0;
}

int notice_queue_restore(const char *root) {
    _cleanup_close_ int queue = open_queue(root, RUNTIME_NOTICE_DIR);
    _cleanup_(strv_freep) char **names = NULL;

    if (queue < 0 || faccessat(queue, RESTORED_MARKER, F_OK, 0) >= 0)
        return MIN(queue, 0);

    int r = list_queue(root, NOTICE_DIR, &names);
    for (size_t i = 0; r >= 0 && names[i]; i++) {
        _cleanup_(buffer_done) Buffer text = {};

        if (faccessat(queue, names[i], F_OK, 0) < 0 && read_text(root, NOTICE_DIR, names[i], &text) >= 0)
            r = write_text(root, RUNTIME_NOTICE_DIR, names[i], &text);
    }
    return r >= 0 && mknodat(queue, RESTORED_MARKER, S_IFREG | 0600, 0) < 0 ? -errno : r;
}

int notice_queue_save(const char *root) {
    /* Removals come first, since they make room. */
    static const char *const directories[] = {NOTICE_DIR, RUNTIME_NOTICE_DIR};

    int r = notice_queue_restore(root);
    if (r < 0)
        return r;

    FOREACH_ARRAY(directory, directories, ELEMENTSOF(directories)) {
        _cleanup_(strv_freep) char **names = NULL;

        int saved = list_queue(root, *directory, &names);
        if (saved >= 0 && names[0])
            saved = notice_queue_save_only(root, names);
        r = MIN(r, saved);
    }
    return r;
}
