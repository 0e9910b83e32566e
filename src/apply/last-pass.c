/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <fcntl.h>
#include <unistd.h>

#include "apply/last-pass.h"
#include "base/alloc.h"
#include "base/fs.h"
#include "base/paths.h"

/* The encoded jobs, each with its timer's text as one more entry. */
#define LIST_NAME "last-pass"
/* In GENERATOR_DIR, which a reload replaces. */
#define VALID_FLAG "crontimer.last-pass"

static int read_list(Pass *pass) {
    Situation *found = &pass->found;

    int r = read_file_at(AT_FDCWD, RUNTIME_DIR "/" LIST_NAME, SIZE_MAX, &pass->last_pass);
    for (const char *start = pass->last_pass.data, *end = start + pass->last_pass.size, *next; r >= 0 && start < end;
         start = next) {
        next = store_list_next(start, end);

        const char *before_timer = memrchr(start, '\0', (size_t)(next - 1 - start));
        Buffer encoded = {};
        StoredJob *stored;

        if (!before_timer)
            return -EBADMSG;
        buffer_append(&encoded, start, (size_t)(before_timer + 1 - start));
        r = store_decode(&encoded, pass->host->zone, &stored);
        if (r >= 0)
            ARRAY_APPEND(found->old, found->n_old, ((OldJob){stored, WAS_SCHEDULED, .timer = before_timer + 1}));
    }
    return r;
}

bool last_pass_take(Pass *pass, bool use) {
    Situation *found = &pass->found;

    if (unlinkat(pass->unit_directory, VALID_FLAG, 0) < 0 || !use)
        return false;
    if (read_list(pass) >= 0)
        return true;

    FOREACH_ARRAY(old, found->old, found->n_old)
        stored_job_free(old->stored);
    found->n_old = 0;
    return false;
}

void last_pass_leave(const Pass *pass) {
    _cleanup_close_ int directory = open_directory(RUNTIME_DIR, 0755);
    _cleanup_(buffer_done) Buffer list = {};

    FOREACH_ARRAY(change, pass->changes, pass->n_changes) {
        buffer_append(&list, change->encoded.data, change->encoded.size);
        buffer_append(&list, change->timer.data, change->timer.size);
        buffer_putc(&list, '\0');
    }

    /* The old one goes first, since /run may be short of room. */
    (void)unlinkat(directory, LIST_NAME, 0);
    if (pass->result >= 0 && replace_file_at(directory, LIST_NAME, &list, 0600, /* durable= */ false) >= 0)
        (void)mknodat(pass->unit_directory, VALID_FLAG, S_IFREG | 0644, 0);
}
