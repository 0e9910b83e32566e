/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/digest.h"
#include "base/fs.h"
#include "base/paths.h"
#include "base/strv.h"
#include "base/text.h"
#include "state/applied.h"

#define AWAIT_PATIENCE (5 * USEC_PER_SEC)
#define AWAIT_PAUSE (20 * USEC_PER_MSEC)
#define LOOK_PATIENCE (USEC_PER_SEC / 2)

/* A note is one of these, and the version. */
#define NEARBY "n"
#define MAY_HANG "h"

static char *note_path(const char *crontab) {
    return xasprintf(APPLIED_DIR "/%016" PRIx64, digest_strings(crontab, NULL));
}

void applied_note(const Snapshot *snapshot) {
    _cleanup_(strv_freep) char **names = NULL;
    _cleanup_(map_done) Map noted = {};

    FOREACH_ARRAY(file, snapshot->files, snapshot->n_files) {
        const FileFacts *seen = &(*file)->seen;

        /* No version matches a file that was unreadable or unfinished, so it counts as edited once it is whole. */
        bool unread = seen->state == COPY_FAILED || seen->state == COPY_UNFINISHED;

        if ((*file)->copy.kind != COPY_OF_FINISHED_FILE || (!unread && !S_ISREG(seen->mode)))
            continue;

        _cleanup_free_ char *path = note_path((*file)->copy.path);
        _cleanup_free_ char *text = text_join(unread || seen->indirect || seen->remote ? MAY_HANG : NEARBY,
                                              unread ? "" : seen->version.text, NULL);
        if (note_write(path, text) >= 0)
            *map_slot(&noted, path_filename(path)) = *file;
    }

    (void)list_directory(APPLIED_DIR, &names);
    STRV_FOREACH(name, names)
        if (!map_get(&noted, *name))
            (void)unlink(path_in(APPLIED_DIR, *name).text);
}

void apply_request(void) {
    (void)mknod(APPLY_WANTED_FLAG, S_IFREG | 0600, 0);
}

bool crontab_is_applied(const char *path) {
    _cleanup_free_ char *where = note_path(path);
    _cleanup_(file_copy_done) FileCopy copy = {};
    struct stat st;
    Note note;

    if (note_read(where, &note) < 0)
        return true;
    if (*note.text == *NEARBY)
        return stat(path, &st) < 0 ? errno != ENOENT : streq(file_version(&st).text, note.text + 1);

    copy.path = xstrdup(path);
    copy.kind = streq(note.text, MAY_HANG) ? COPY_OF_FINISHED_FILE : COPY_OF_FILE;
    file_copies_make((FileCopy *[]){&copy}, 1, /* root= */ NULL, LOOK_PATIENCE);
    return !copy_state_is_known(copy.facts.state) || streq(copy.facts.version.text, note.text + 1);
}

void crontab_await_apply(const char *path) {
    usec_t deadline = monotonic_after(AWAIT_PATIENCE);

    apply_request();
    for (usec_t pause = AWAIT_PAUSE; monotonic_now() < deadline; pause += pause / 4) {
        sleep_usec(pause);
        if (crontab_is_applied(path))
            return;
    }
}

bool job_is_being_applied(const char *name) {
    struct stat st;

    if (stat(path_in(JOB_STORE_DIR, name).text, &st) < 0 ||
        llabs(time_now() - st.st_mtime) > AWAIT_PATIENCE / USEC_PER_SEC)
        return false;

    _cleanup_close_ int lock = open(APPLY_LOCK, O_RDONLY | O_CLOEXEC);
    return lock >= 0 && flock(lock, LOCK_SH | LOCK_NB) < 0 && errno == EWOULDBLOCK;
}
