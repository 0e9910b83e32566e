/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <fcntl.h>
#include <unistd.h>

#include "apply/job-list.h"
#include "base/alloc.h"
#include "base/fs.h"
#include "base/paths.h"
#include "base/text.h"

#define LIST_NAME "scheduled"

void job_list_find_old_jobs(Situation *situation) {
    _cleanup_(buffer_done) Buffer list = {};
    _cleanup_(map_done) Map known = {};

    if ((!situation->markers.booting && !situation->markers.boot_paths) ||
        read_file_at(AT_FDCWD, STATE_DIR "/" LIST_NAME, SIZE_MAX, &list) < 0)
        return;

    FOREACH_ARRAY(old, situation->old, situation->n_old)
        *map_slot(&known, old->stored->job.name) = old->stored;

    for (const char *start = list.data, *end = start + list.size, *next; start < end; start = next) {
        Buffer encoded = {};
        StoredJob *stored;

        next = store_list_next(start, end);
        buffer_append(&encoded, start, (size_t)(next - start));
        if (store_decode(&encoded, situation->host->zone, &stored) < 0)
            continue;

        if (markers_boot_covers(&situation->markers, stored->job.source.path) && !map_get(&known, stored->job.name))
            ARRAY_APPEND(situation->old, situation->n_old, ((OldJob){stored, WAS_IN_LAST_BOOT}));
        else
            stored_job_free(stored);
    }
}

static void put_holder(Buffer *out, const char *name, const char *path) {
    buffer_puts(out, name);
    buffer_putc(out, ' ');
    buffer_puts(out, path);
    buffer_putc(out, '\n');
}

/* A name stays with its crontab while the job may come back, or the admin has drop-ins for it. */
static void keep_holders(const Pass *pass, const Buffer *before, Buffer *out) {
    _cleanup_free_ char *text = xstrdup(before->data ?: "");
    _cleanup_(map_done) Map away = {};

    FOREACH_ARRAY(old, pass->found.old, pass->found.n_old)
        if (old->fate >= FATE_AWAY)
            *map_slot(&away, old->stored->job.name) = old;

    for (char *rest = text, *path; (path = strsep(&rest, "\n"));) {
        const char *name = strsep(&path, " ");

        if (!path || map_get(&pass->host->jobs_by_name, name))
            continue;

        _cleanup_free_ char *drop_ins = text_join("/etc/systemd/system/", name, ".service.d", NULL);
        if (map_get(&away, name) || path_is_among(path, pass->host->unread) || access(drop_ins, F_OK) >= 0)
            put_holder(out, name, path);
    }
}

static void save(const char *name, const Buffer *before, const Buffer *content, mode_t mode) {
    if (contents_equal(before, content))
        return;

    _cleanup_close_ int directory = open_directory(STATE_DIR, 0755);
    (void)replace_file_at(directory, name, content, mode, /* durable= */ false);
}

void job_list_save(const Pass *pass) {
    _cleanup_(buffer_done) Buffer old_list = {}, list = {}, holders = {};
    const FileCopy *old_holders = &snapshot_get(pass->found.snapshot, NAME_HOLDERS_FILE)->copy;

    FOREACH_ARRAY(change, pass->changes, pass->n_changes) {
        buffer_append(&list, change->encoded.data, change->encoded.size);
        put_holder(&holders, change->job->name, change->job->source.path);
    }
    FOREACH_ARRAY(old, pass->found.old, pass->found.n_old)
        if (old->was == WAS_IN_LAST_BOOT && old->fate != FATE_MATCHED &&
            path_is_among(old->stored->job.source.path, pass->host->unread))
            buffer_append(&list, old->stored->encoded.data, old->stored->encoded.size);
    if (!contents_equal(&old_holders->content, &holders))
        keep_holders(pass, &old_holders->content, &holders);

    /* A list that a full disk leaves behind only has a removal recorded once more. */
    (void)read_file_at(AT_FDCWD, STATE_DIR "/" LIST_NAME, SIZE_MAX, &old_list);
    save(LIST_NAME, &old_list, &list, 0600);
    save(path_filename(NAME_HOLDERS_FILE), &old_holders->content, &holders, 0644);
}
