/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "apply/pending.h"
#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/strv.h"
#include "base/text.h"

#define START_MARKER RUNTIME_DIR "/start-pending"
#define BOOT_SUFFIX " boot"

/* By these, Debian's cron and cronie know that this boot's @reboot jobs have been started. */
static const char *const cron_boot_markers[] = {"/run/crond.reboot", "/run/cron.reboot"};

static int touch(const char *path) {
    return mknod(path, S_IFREG | 0600, 0) < 0 && errno != EEXIST ? log_errno(errno, "Cannot create %s", path) : 0;
}

int markers_ask_start_all(void) {
    return touch(START_MARKER);
}

bool path_is_among(const char *path, char *const *paths) {
    STRV_FOREACH(other, paths) {
        const char *rest = startswith(path, *other);

        if (rest && (!*rest || *rest == '/'))
            return true;
    }
    return false;
}

/* Returns 1 if it is there. */
static int read_marker(const char *path, Buffer *out) {
    int r = read_file_at(AT_FDCWD, path, SIZE_MAX, out);

    return r == -ENOENT ? 0 : r < 0 ? log_errno(r, "Cannot read %s", path) : 1;
}

static int load_pending(Markers *markers) {
    _cleanup_(strv_freep) char **names = NULL;

    int r = list_directory(PENDING_DIR, &names);
    if (r < 0)
        return log_errno(r, "Cannot read %s", PENDING_DIR);

    Pending *pending = markers->storage = xcalloc(strv_length(names), sizeof(Pending));
    STRV_FOREACH(name, names) {
        Note note;

        (void)note_read(path_in(PENDING_DIR, *name).text, &note);
        *pending = (Pending){true, endswith(note.text, BOOT_SUFFIX), strtoll(note.text, NULL, 10)};
        *map_slot(&markers->pending, *name) = pending++;
    }
    return 0;
}

int markers_load(Markers *ret) {
    _cleanup_(buffer_done) Buffer boot = {}, handover = {};

    int booting = read_marker(BOOT_MARKER, &boot), r = read_marker(HANDOVER_FILE, &handover);
    if (booting < 0 || r < 0)
        return MIN(booting, r);

    if (r > 0 && parse_utc(strsep(&(char *){handover.data}, "\n"), &ret->handover) < 0)
        log_warning("%s holds no time, and is ignored.", HANDOVER_FILE);
    for (size_t at = 0; at < boot.size; at += strlen(boot.data + at) + 1)
        strv_consume(&ret->boot_paths, xstrdup(boot.data + at));

    /* An edit may cause a pass just before crontimer.service's own. Whichever is first does the work of a start. */
    ret->booting = booting > 0 && !ret->boot_paths;
    ret->start_all = ret->booting || ret->handover != 0 || access(START_MARKER, F_OK) >= 0;
    FOREACH_ARRAY(marker, cron_boot_markers, ret->booting ? ELEMENTSOF(cron_boot_markers) : 0)
        ret->boot_jobs_done |= access(*marker, F_OK) >= 0;
    return load_pending(ret);
}

void markers_done(Markers *markers) {
    strv_free(markers->boot_paths);
    map_done(&markers->pending);
    free(markers->storage);
}

int markers_use_up(const Markers *markers, char *const *unread) {
    _cleanup_(buffer_done) Buffer rest = {};

    STRV_FOREACH(path, unread)
        if (!markers->boot_jobs_done && markers_boot_covers(markers, *path))
            buffer_append(&rest, *path, strlen(*path) + 1);

    if (rest.size > 0) {
        _cleanup_close_ int directory = open_directory(RUNTIME_DIR, 0755);

        int r = rewrite_file_at(directory, path_filename(BOOT_MARKER), &rest, 0600);
        if (r < 0)
            return log_errno(r, "Cannot write %s", BOOT_MARKER);
    } else if (markers->booting || markers->boot_paths)
        (void)unlink(BOOT_MARKER);

    if (!markers->start_all)
        return 0;
    FOREACH_ARRAY(marker, cron_boot_markers, ELEMENTSOF(cron_boot_markers))
        (void)touch(*marker);
    if (markers->handover != 0)
        (void)unlink(HANDOVER_FILE);
    (void)unlink(START_MARKER);
    return 0;
}

int pending_note(const char *name, const Pending *pending) {
    _cleanup_free_ char *text = xasprintf("%lli%s", (long long)pending->since, pending->boot ? BOOT_SUFFIX : "");

    int r = note_write(path_in(PENDING_DIR, name).text, text);
    return r < 0 ? log_errno(r, "Cannot note in %s that %s is to be started", PENDING_DIR, name) : 0;
}

void pending_clear(const char *name) {
    (void)unlink(path_in(PENDING_DIR, name).text);
}
