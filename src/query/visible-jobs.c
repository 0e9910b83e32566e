/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/exit-status.h"
#include "base/fs.h"
#include "base/paths.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/names.h"
#include "crontab/stamp.h"
#include "query/crontabs.h"
#include "query/find-job.h"
#include "query/visible-jobs.h"

bool viewer_sees(const Viewer *viewer, const char *user) {
    return !viewer->name || streq(viewer->name, user);
}

bool viewer_owns(const Viewer *viewer, const Source *source) {
    return !viewer->name || (source->format == FORMAT_USER && streq(path_filename(source->path), viewer->name));
}

bool viewer_may_read(const Viewer *viewer, const Source *source) {
    return source->public || viewer_owns(viewer, source);
}

void visible_jobs_done(VisibleJobs *visible) {
    free(visible->jobs);
    stored_jobs_free(visible->stored, visible->n_stored);
    host_free(visible->host);
    closep(&visible->store_fd);
    *visible = VISIBLE_JOBS_EMPTY;
}

static void admit(VisibleJobs *visible, const Viewer *viewer, Job *job) {
    if (!viewer_sees(viewer, job->user))
        return;
    /* Blanked here, so that not even a search for a part of it tells anything. */
    if (!viewer_may_read(viewer, &job->source))
        job->command = "";
    ARRAY_APPEND(visible->jobs, visible->n_jobs, job);
}

static int load_one(VisibleJobs *visible, const Viewer *viewer, const char *name) {
    _cleanup_(stored_job_freep) StoredJob *stored = NULL;

    int r = job_name_is_valid(name) ? store_load(visible->store_fd, name, visible->host->zone, &stored) : -ENOENT;
    if (r < 0 || !viewer_sees(viewer, stored->job.user))
        return r < 0 ? r : -ENOENT;
    ARRAY_APPEND(visible->stored, visible->n_stored, TAKE_PTR(stored));
    return 0;
}

/* Searching a job's file takes a fraction of the time that decoding it does. */
static int load_mentioning(VisibleJobs *visible, const Viewer *viewer, const char *text) {
    _cleanup_(strv_freep) char **names = NULL;
    _cleanup_(buffer_done) Buffer content = {};
    size_t length = find_job_stem(text);

    int r = list_directory(JOB_STORE_DIR, &names);
    for (size_t i = 0; r >= 0 && names[i]; i++) {
        content.size = 0;
        r = read_file_at(visible->store_fd, names[i], SIZE_MAX, &content);
        if (r >= 0 && memmem(content.data, content.size, text, length))
            r = load_one(visible, viewer, names[i]);
    }
    return r;
}

static int load_wanted(VisibleJobs *visible, const Viewer *viewer, const char *wanted) {
    /* No search for a plain user, since its time would tell them what others' jobs hold. */
    if (!isempty(wanted) && !is_job_pattern(wanted) &&
        (load_one(visible, viewer, wanted) >= 0 || (!viewer->name && load_mentioning(visible, viewer, wanted) >= 0)))
        return 0;

    stored_jobs_free(TAKE_PTR(visible->stored), TAKE_VALUE(visible->n_stored, 0));
    return store_load_all(visible->store_fd, visible->host->zone, &visible->stored, &visible->n_stored);
}

static int load_stored(VisibleJobs *visible, const Viewer *viewer, const char *wanted) {
    int r = load_wanted(visible, viewer, wanted);
    if (r < 0)
        return log_errno(r, "Cannot read %s", JOB_STORE_DIR);

    FOREACH_ARRAY(stored, visible->stored, visible->n_stored) {
        stamp_load(&(*stored)->job, /* root= */ NULL, visible->host->now);
        admit(visible, viewer, &(*stored)->job);
    }
    visible->scheduled = true;
    return 0;
}

static int load_crontabs(VisibleJobs *visible, const Viewer *viewer) {
    int status = load_readable_crontabs(visible->host);

    FOREACH_ARRAY(job, visible->host->jobs, visible->host->n_jobs)
        admit(visible, viewer, *job);
    return status;
}

int visible_jobs_load(VisibleJobs *visible, const Viewer *viewer, JobsUse use, const char *wanted) {
    visible->host = host_new(viewer->root, viewer->dialect, time_now());

    int r = visible->store_fd = viewer->root ? -ENOENT : store_open_in_turn(/* exclusive= */ false);
    if (r >= 0)
        return load_stored(visible, viewer, wanted) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
    if (r == -ENOENT && use == JOBS_TO_READ)
        return load_crontabs(visible, viewer);

    if (r == -ENOENT)
        return command_error("crontimer has scheduled no jobs here. Either another cron runs them, or "
                             "crontimer.service has not been started.");
    return command_errno(r, "Cannot read %s", JOB_STORE_DIR);
}

int visible_jobs_find_own(const VisibleJobs *visible, const Viewer *viewer, const char *text, const Job **ret) {
    int status = find_job(visible->jobs, visible->n_jobs, text, ret);

    if (status != EXIT_SUCCESS || viewer_owns(viewer, &(*ret)->source))
        return status;
    return command_error("%s runs as you, but its line is in %s, so only root can do that.", (*ret)->name,
                         (*ret)->source.path);
}

const Arming *visible_jobs_arming(const VisibleJobs *visible, const Job *job) {
    _Static_assert(offsetof(StoredJob, job) == 0, "a stored job starts with its job");

    return visible->scheduled ? &((const StoredJob *)job)->arming : NULL;
}
