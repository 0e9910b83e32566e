/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The files that go by a job's name: they follow it to a new name, and outlast it for a while. */

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "apply/pass.h"
#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/limits.h"
#include "crontab/names.h"
#include "state/journal.h"

#define FORGET_AFTER (90 * SEC_PER_DAY)
/* Of one crontab. Otherwise a user who keeps replacing their jobs would fill /run and /var. */
#define GONE_JOBS_MAX USER_JOBS_MAX

static const char *const state_directories[] = {RUNTIME_LEDGER_DIR, LEDGER_DIR, RUNTIME_PAUSED_DIR, PAUSED_DIR};

typedef struct FileName {
    char text[NAME_MAX + 1];
} FileName;

static FileName hidden_name(const Change *change) {
    FileName name;

    (void)snprintf(name.text, sizeof name.text, ".%s", change->job->name);
    return name;
}

/* In two steps, since one job may be taking the name that another gives up. */
static void move_state(const Change *renames, size_t n, const char *path) {
    _cleanup_close_ int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (directory < 0) {
        if (errno != ENOENT)
            log_warning_errno(errno, "Cannot carry the files in %s over to their new names", path);
        return;
    }

    for (int step = 0; step < 2; step++)
        FOREACH_ARRAY(change, renames, n) {
            FileName between = hidden_name(change);
            const char *from = step == 0 ? change->before->job.name : between.text;

            if (renameat(directory, from, directory, step == 0 ? between.text : change->job->name) >= 0)
                continue;
            if (errno != ENOENT)
                log_warning_errno(errno, "Cannot carry %s/%s over to its new name", path, from);
            else if (step == 1)
                (void)unlinkat(directory, change->job->name, 0); /* another job's */
        }
    (void)fsync(directory);
}

static int store_hidden(const Change *renames, size_t n, int store) {
    FOREACH_ARRAY(change, renames, n) {
        _cleanup_(buffer_done) Buffer encoded = {};

        store_encode(change->job, &change->arming, &encoded);
        int r = replace_file_at(store, hidden_name(change).text, &encoded, 0600, /* durable= */ false);
        if (r < 0) {
            FOREACH_ARRAY(written, renames, (size_t)(change - renames))
                (void)unlinkat(store, hidden_name(written).text, 0);
            return log_errno(r, "Cannot store %s in %s", change->job->name, JOB_STORE_DIR);
        }
    }
    return 0;
}

int pass_carry_renames(const Pass *pass, int store) {
    _cleanup_free_ Change *renames = NULL;
    size_t n = 0;

    FOREACH_ARRAY(change, pass->changes, pass->n_changes)
        if (change_is_rename(change))
            ARRAY_APPEND(renames, n, *change);

    int r = store_hidden(renames, n, store);
    if (r < 0 || n == 0)
        return r;

    /* Until the store has the new names, nothing needs memory or room. A pass that ended in between would have the
     * next one move the files again, and lose them. */
    FOREACH_ARRAY(directory, state_directories, ELEMENTSOF(state_directories))
        move_state(renames, n, *directory);
    FOREACH_ARRAY(change, renames, n)
        (void)unlinkat(store, change->before->job.name, 0);
    FOREACH_ARRAY(change, renames, n)
        if (renameat(store, hidden_name(change).text, store, change->job->name) < 0)
            r = log_errno(errno, "Cannot store %s in %s", change->job->name, JOB_STORE_DIR);

    FOREACH_ARRAY(change, renames, n)
        journal_renamed(change->job, change->before->job.name);
    return r;
}

typedef struct GoneJob {
    char *name;
    time_t last_seen;
} GoneJob;

/* A name starts with "cron-" and the crontab's, which its user cannot choose. */
static int compare_crontabs(const GoneJob *a, const GoneJob *b) {
    size_t prefix = strlen("cron-");

    return strncmp(a->name, b->name, prefix + strcspn(a->name + prefix, "-") + 1);
}

static int compare_gone_jobs(const void *a, const void *b) {
    time_t x = ((const GoneJob *)a)->last_seen, y = ((const GoneJob *)b)->last_seen;

    return compare_crontabs(a, b) ?: (x < y) - (x > y);
}

static time_t last_seen(const char *name) {
    time_t latest = 0;

    FOREACH_ARRAY(directory, state_directories, ELEMENTSOF(state_directories)) {
        _cleanup_free_ char *path = text_join(*directory, "/", name, NULL);
        struct stat st;

        if (lstat(path, &st) >= 0)
            latest = MAX(latest, st.st_mtime);
        else if (errno != ENOENT)
            return INSTANT_MAX;
    }
    return latest;
}

static void forget(const char *name) {
    FOREACH_ARRAY(directory, state_directories, ELEMENTSOF(state_directories)) {
        _cleanup_free_ char *path = text_join(*directory, "/", name, NULL);

        (void)unlink(path);
    }
}

void pass_forget_old_state(const Pass *pass) {
    _cleanup_(map_done) Map seen = {};
    _cleanup_free_ GoneJob *gone = NULL;
    size_t n = 0, kept = 0;

    if (pass->incomplete)
        return;

    FOREACH_ARRAY(directory, state_directories, ELEMENTSOF(state_directories)) {
        _cleanup_(strv_freep) char **names = NULL;

        (void)list_directory(*directory, &names);
        STRV_FOREACH(name, names)
            if (!map_get(&pass->host->jobs_by_name, *name) && job_name_is_valid(*name) && !map_get(&seen, *name)) {
                *map_slot(&seen, *name) = &seen;
                ARRAY_APPEND(gone, n, ((GoneJob){xstrdup(*name), last_seen(*name)}));
            }
    }
    if (!gone)
        return;

    qsort(gone, n, sizeof(GoneJob), compare_gone_jobs);
    FOREACH_ARRAY(job, gone, n) {
        kept = job > gone && compare_crontabs(job - 1, job) == 0 ? kept + 1 : 1;
        if (kept > GONE_JOBS_MAX || pass->host->now - job->last_seen >= FORGET_AFTER)
            forget(job->name);
    }
    FOREACH_ARRAY(job, gone, n)
        free(job->name);
}
