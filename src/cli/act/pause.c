/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/log.h"
#include "cli/act/commands.h"
#include "cli/act/pause.h"
#include "cli/act/query.h"
#include "state/hold.h"
#include "state/journal.h"

#define PAUSE_LOCK REQUEST_DIR "/pause.lock"

static const char *const marker_directories[] = {PAUSED_DIR, RUNTIME_PAUSED_DIR};

static bool arg_all;

/* Not allocated: a new marker is root's until it is signed, so nothing may end the process in between. */
typedef struct MarkerPath {
    char text[PATH_MAX];
} MarkerPath;

static MarkerPath marker_path(const char *directory, const char *name) {
    MarkerPath path;

    (void)snprintf(path.text, sizeof path.text, "%s/%s", directory, name);
    return path;
}

Pauser pause_set_by(const char *name) {
    Pauser pauser = PAUSER_NONE;

    FOREACH_ARRAY(directory, marker_directories, ELEMENTSOF(marker_directories)) {
        MarkerPath path = marker_path(*directory, name);
        struct stat st;

        if (lstat(path.text, &st) >= 0)
            pauser = MAX(pauser, st.st_uid == 0 ? PAUSER_ROOT : PAUSER_USER);
        else
            exit_if_host_failed(errno, path.text);
    }
    return pauser;
}

static int sign_marker(const char *name, uid_t uid) {
    int r = 0;

    /* On a read-only disk, root's marker in /run outranks a user's in /var. */
    FOREACH_ARRAY(directory, marker_directories, ELEMENTSOF(marker_directories))
        if (lchown(marker_path(*directory, name).text, uid, (gid_t)-1) < 0 && errno != ENOENT && errno != EROFS)
            r = log_errno(errno, "Cannot note who paused %s", name);
    return r;
}

static int pause_job(const Viewer *viewer, const Job *job) {
    Pauser before = pause_set_by(job->name);

    if (before == PAUSER_ROOT || (before == PAUSER_USER && viewer->name)) {
        log_info("%s is paused already.", job->name);
        return 0;
    }
    if (pause_set(job->name) < 0 || sign_marker(job->name, viewer->uid) < 0)
        return -EIO;

    journal_paused(job, /* paused= */ true, viewer->name ?: "root");
    log_info("Paused %s.", job->name);
    return 0;
}

static int resume_job(const Viewer *viewer, const Job *job) {
    Pauser before = pause_set_by(job->name);

    if (before == PAUSER_ROOT && viewer->name)
        return log_failure(EPERM, "root paused %s, so only root can resume it.", job->name);
    if (before != PAUSER_NONE) {
        if (pause_clear(job->name) < 0)
            return -EIO;
        journal_paused(job, /* paused= */ false, viewer->name ?: "root");
    }
    if (pause_is_set(NULL, PAUSE_ALL))
        return log_failure(EBUSY, "%s stays paused with all other jobs, until root runs crontimer resume --all.",
                           job->name);

    log_info(before == PAUSER_NONE ? "%s is not paused." : "Resumed %s.", job->name);
    return 0;
}

static int change_jobs(const Viewer *viewer, const Query *query, int (*change)(const Viewer *, const Job *)) {
    _cleanup_(roster_done) Roster roster = ROSTER_EMPTY;
    const Job *job;

    int status = roster_load(&roster, viewer, ROSTER_ACT, query->job);
    if (status != EXIT_SUCCESS)
        return status;

    /* So that a user's change cannot come between root's look at a marker and its change. */
    _cleanup_close_ int lock = open(PAUSE_LOCK, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock < 0 || TEMP_FAILURE_RETRY(flock(lock, LOCK_EX)) < 0) {
        (void)log_errno(errno, "Cannot lock %s", PAUSE_LOCK);
        return EXIT_FAILURE;
    }

    if (!(query->flags & QUERY_ALL)) {
        status = roster_find_own(&roster, viewer, query->job, &job);
        return status == EXIT_SUCCESS && change(viewer, job) < 0 ? EXIT_FAILURE : status;
    }

    size_t n = 0;
    FOREACH_ARRAY(each, roster.jobs, roster.n_jobs)
        if (viewer_owns(viewer, &(*each)->source)) {
            status = change(viewer, *each) < 0 ? EXIT_FAILURE : status;
            n++;
        }
    if (n == 0)
        log_info("Your crontab has no jobs.");
    return status;
}

static bool is_for_host(const Viewer *viewer, const Query *query) {
    return (query->flags & QUERY_ALL) && viewer->uid == 0 && !viewer->name;
}

int answer_pause(const Viewer *viewer, const Query *query, Answer *answer) {
    (void)answer;
    if (!is_for_host(viewer, query))
        return change_jobs(viewer, query, pause_job);

    if (pause_set(PAUSE_ALL) < 0)
        return EXIT_FAILURE;
    journal_paused(/* job= */ NULL, /* paused= */ true, "root");
    log_info("Paused all jobs, also those added later. Runs that are under way go on.");
    return EXIT_SUCCESS;
}

/* The end of an incident must not wake a job that was paused for a reason of its own. */
static int resume_host(const Viewer *viewer) {
    _cleanup_(roster_done) Roster roster = ROSTER_EMPTY;

    if (!pause_is_set(NULL, PAUSE_ALL))
        log_info("There is no pause of all jobs.");
    else if (pause_clear(PAUSE_ALL) < 0)
        return EXIT_FAILURE;
    else {
        journal_paused(/* job= */ NULL, /* paused= */ false, "root");
        log_info("Ended the pause of all jobs.");
    }

    (void)roster_load(&roster, viewer, ROSTER_READ, /* wanted= */ NULL);
    FOREACH_ARRAY(job, roster.jobs, roster.n_jobs)
        if (pause_is_set(NULL, (*job)->name))
            log_info("%s has a pause of its own, and keeps it.", (*job)->name);
    return EXIT_SUCCESS;
}

int answer_resume(const Viewer *viewer, const Query *query, Answer *answer) {
    (void)answer;
    return is_for_host(viewer, query) ? resume_host(viewer) : change_jobs(viewer, query, resume_job);
}

static int ask_for_each(Verb verb, int n_operands, char **operands) {
    int worst = EXIT_SUCCESS;

    if (arg_all == (n_operands > 0))
        return usage_error("Give either jobs or --all.");

    for (int i = 0; i < MAX(n_operands, 1); i++) {
        _cleanup_(answer_done) Answer answer = ANSWER_EMPTY;
        Query query = {.verb = verb, .flags = arg_all ? QUERY_ALL : 0};

        int status = query_ask(&query, arg_all ? NULL : operands[i], &answer);
        worst = MAX(worst, status);
    }
    return worst;
}

static int pause_run(int n_operands, char **operands) {
    return ask_for_each(VERB_PAUSE, n_operands, operands);
}

static int resume_run(int n_operands, char **operands) {
    return ask_for_each(VERB_RESUME, n_operands, operands);
}

const Command pause_command = {
    .name = "pause",
    .operands = "(JOB... | --all)",
    .summary = "Skip a job's slots until it is resumed",
    .flags = (const Flag[]){{"all", 'a', NULL, "Pause the whole host, or all of your crontab", .set = &arg_all}, {}},
    .max_operands = -1,
    .run = pause_run,
};

const Command resume_command = {
    .name = "resume",
    .operands = "(JOB... | --all)",
    .summary = "Let a paused job start again, from its next slot",
    .flags = (const Flag[]){{"all", 'a', NULL, "Undo pause --all", .set = &arg_all}, {}},
    .max_operands = -1,
    .run = resume_run,
};
