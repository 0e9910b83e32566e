/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/strv.h"
#include "base/text.h"
#include "cli/input.h"
#include "cli/monitor/roster.h"
#include "crontab/names.h"
#include "crontab/stamp.h"

bool viewer_sees(const Viewer *viewer, const char *user) {
    return !viewer->name || streq(viewer->name, user);
}

bool viewer_owns(const Viewer *viewer, const Source *source) {
    return !viewer->name || (source->format == FORMAT_USER && streq(path_filename(source->path), viewer->name));
}

bool viewer_may_read(const Viewer *viewer, const Source *source) {
    return source->public || viewer_owns(viewer, source);
}

void roster_done(Roster *roster) {
    free(roster->jobs);
    stored_jobs_free(roster->stored, roster->n_stored);
    host_free(roster->host);
    closep(&roster->store_fd);
    *roster = ROSTER_EMPTY;
}

static void admit(Roster *roster, const Viewer *viewer, Job *job) {
    if (!viewer_sees(viewer, job->user))
        return;
    /* Blanked here, so that not even a search for a part of it tells anything. */
    if (!viewer_may_read(viewer, &job->source))
        job->command = "";
    ARRAY_APPEND(roster->jobs, roster->n_jobs, job);
}

static int load_one(Roster *roster, const Viewer *viewer, const char *name) {
    _cleanup_(stored_job_freep) StoredJob *stored = NULL;

    int r = job_name_is_valid(name) ? store_load(roster->store_fd, name, roster->host->zone, &stored) : -ENOENT;
    if (r < 0 || !viewer_sees(viewer, stored->job.user))
        return r < 0 ? r : -ENOENT;
    ARRAY_APPEND(roster->stored, roster->n_stored, TAKE_PTR(stored));
    return 0;
}

/* Searching a job's file takes a fraction of the time that decoding it does. */
static int load_mentioning(Roster *roster, const Viewer *viewer, const char *text) {
    _cleanup_(strv_freep) char **names = NULL;
    _cleanup_(buffer_done) Buffer content = {};
    size_t length = input_job_stem(text);

    int r = list_directory(JOB_STORE_DIR, &names);
    for (size_t i = 0; r >= 0 && names[i]; i++) {
        content.size = 0;
        r = read_file_at(roster->store_fd, names[i], SIZE_MAX, &content);
        if (r >= 0 && memmem(content.data, content.size, text, length))
            r = load_one(roster, viewer, names[i]);
    }
    return r;
}

static int load_wanted(Roster *roster, const Viewer *viewer, const char *wanted) {
    /* No search for a plain user, since its time would tell them what others' jobs hold. */
    if (!isempty(wanted) &&
        (load_one(roster, viewer, wanted) >= 0 || (!viewer->name && load_mentioning(roster, viewer, wanted) >= 0)))
        return 0;

    stored_jobs_free(TAKE_PTR(roster->stored), TAKE_VALUE(roster->n_stored, 0));
    return store_load_all(roster->store_fd, roster->host->zone, &roster->stored, &roster->n_stored);
}

static int load_stored(Roster *roster, const Viewer *viewer, const char *wanted) {
    int r = load_wanted(roster, viewer, wanted);
    if (r < 0)
        return log_errno(r, "Cannot read %s", JOB_STORE_DIR);

    FOREACH_ARRAY(stored, roster->stored, roster->n_stored) {
        stamp_load(&(*stored)->job, /* root= */ NULL, roster->host->now);
        admit(roster, viewer, &(*stored)->job);
    }
    roster->scheduled = true;
    return 0;
}

static int load_crontabs(Roster *roster, const Viewer *viewer) {
    int status = input_crontabs(roster->host);

    FOREACH_ARRAY(job, roster->host->jobs, roster->host->n_jobs)
        admit(roster, viewer, *job);
    return status;
}

int roster_load(Roster *roster, const Viewer *viewer, RosterUse use, const char *wanted) {
    int status = input_host(/* zone= */ NULL, &roster->host);
    if (status != EXIT_SUCCESS)
        return status;

    int r = roster->store_fd = common.root ? -ENOENT : store_open_in_turn(/* exclusive= */ false);
    if (r >= 0)
        return load_stored(roster, viewer, wanted) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
    if (r == -ENOENT && use == ROSTER_READ)
        return load_crontabs(roster, viewer);

    if (r == -ENOENT)
        log_error("crontimer has scheduled no jobs here. See systemctl status crontimer.service.");
    else
        (void)log_errno(r, "Cannot read %s", JOB_STORE_DIR);
    return EXIT_FAILURE;
}

int roster_find(const Roster *roster, const char *text, const Job **ret) {
    return input_find_job(roster->jobs, roster->n_jobs, text, ret);
}

int roster_find_own(const Roster *roster, const Viewer *viewer, const char *text, const Job **ret) {
    int status = roster_find(roster, text, ret);

    if (status != EXIT_SUCCESS || viewer_owns(viewer, &(*ret)->source))
        return status;
    log_error("%s runs as you, but its line is in %s, so only root can do that.", (*ret)->name, (*ret)->source.path);
    return EXIT_FAILURE;
}

const Arming *roster_arming(const Roster *roster, const Job *job) {
    _Static_assert(offsetof(StoredJob, job) == 0, "a stored job starts with its job");

    return roster->scheduled ? &((const StoredJob *)job)->arming : NULL;
}
