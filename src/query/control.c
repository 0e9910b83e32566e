/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The queries that change something, and who may ask for each. */

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/exit-status.h"
#include "base/fs.h"
#include "base/strv.h"
#include "base/text.h"
#include "ipc/request.h"
#include "query/control.h"
#include "query/crons.h"
#include "query/find-job.h"
#include "query/overview.h"
#include "state/hold.h"
#include "state/journal.h"
#include "state/ledger-file.h"
#include "state/pause.h"

#define PAUSE_LOCK REQUEST_DIR "/pause.lock"

/* Each run has a supervisor that is root's, and so outside the user's limits. */
#define USER_RUNS_MAX 8

/* `named` tells a job that was asked for by itself from one of many. */
typedef int JobChange(const Viewer *viewer, const Query *query, const Job *job, bool named);

static Pause pause_of_query(const Query *query) {
    Pause pause = {.until = query->flags & QUERY_UNTIL ? query->until : 0};

    (void)stpcpy(pause.reason, query->reason);
    return pause;
}

static int put_pause(const Viewer *viewer, const Pause *pause, const Job *job) {
    _cleanup_free_ char *words = pause_in_words(pause, zone_of_host(NULL));

    if (pause_put(job ? job->name : PAUSE_ALL, pause, viewer->uid) < 0)
        return EXIT_FAILURE;
    journal_paused(job, /* paused= */ true, viewer->name ?: "root");
    if (job)
        log_info("Paused %s%s.", job->name, words);
    else
        log_info("Paused all jobs%s. That includes those added later. Runs that are under way go on.", words);
    return EXIT_SUCCESS;
}

static int pause_job(const Viewer *viewer, const Query *query, const Job *job, bool named) {
    Pause before = pause_get(NULL, job->name), pause = pause_of_query(query);
    Pauser by = viewer->name ? PAUSER_USER : PAUSER_ROOT;
    bool shortens = pause.until != 0 && (before.until == 0 || pause.until < before.until);
    bool is_news =
        by > before.by || pause.until != before.until || (*pause.reason && !streq(pause.reason, before.reason));

    /* The end of a pause of many jobs must not wake one that was paused for a reason of its own. */
    if (before.by == PAUSER_NONE || (by >= before.by && is_news && (named || !shortens)))
        return put_pause(viewer, &pause, job);

    _cleanup_free_ char *words = pause_in_words(&before, zone_of_host(NULL));
    log_info("%s is paused already%s.", job->name, words);
    return EXIT_SUCCESS;
}

static int resume_job(const Viewer *viewer, const Query *query, const Job *job, bool named) {
    Pauser before = pause_get(NULL, job->name).by;

    if (before == PAUSER_ROOT && viewer->name)
        return command_error("root paused %s, so only root can resume it.", job->name);
    if (before != PAUSER_NONE) {
        if (pause_clear(job->name) < 0)
            return EXIT_FAILURE;
        journal_paused(job, /* paused= */ false, viewer->name ?: "root");
    }
    if (pause_is_set(PAUSE_ALL))
        return command_error("%s stays paused with all other jobs, until root runs crontimer resume --all.", job->name);

    log_info(before == PAUSER_NONE ? "%s is not paused." : "Resumed %s.", job->name);
    return EXIT_SUCCESS;
}

static int change_jobs(const Viewer *viewer, const Query *query, JobChange *change) {
    _cleanup_(visible_jobs_done) VisibleJobs visible = VISIBLE_JOBS_EMPTY;
    JobChoice choice = {};
    const Job *job;

    int status = visible_jobs_load(&visible, viewer, JOBS_TO_CONTROL, query->job);
    if (status == EXIT_SUCCESS)
        status = choose_jobs(visible.jobs, visible.n_jobs, query->job, query->user, &choice);
    _cleanup_free_ const Job **chosen = choice.jobs;
    if (status != EXIT_SUCCESS)
        return status;

    /* So that a user's change cannot come between root's look at a marker and its change. */
    _cleanup_close_ int lock = open(PAUSE_LOCK, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock < 0 || TEMP_FAILURE_RETRY(flock(lock, LOCK_EX)) < 0)
        return command_errno(errno, "Cannot lock %s", PAUSE_LOCK);

    if (choice.named) {
        status = visible_jobs_find_own(&visible, viewer, chosen[0]->name, &job);
        return status == EXIT_SUCCESS ? change(viewer, query, job, /* named= */ true) : status;
    }

    size_t n = 0;
    FOREACH_ARRAY(each, chosen, choice.n)
        if (viewer_owns(viewer, &(*each)->source)) {
            status = change(viewer, query, *each, /* named= */ false) ?: status;
            n++;
        }
    if (n == 0)
        log_info(*query->job ? "Your crontab has no such jobs." : "Your crontab has no jobs.");
    return status;
}

static bool is_for_host(const Viewer *viewer, const Query *query) {
    return (query->flags & QUERY_ALL) && !*query->user && viewer->uid == 0 && !viewer->name;
}

static bool another_cron_runs(void) {
    _cleanup_(manager_freep) Manager *manager = NULL;
    _cleanup_(map_done) Map running = {};

    if (cron_is_active(NULL) || sd_booted() <= 0 || manager_connect(&manager) < 0)
        return false;
    for (const Cron *cron = crons; cron->name; cron++)
        (void)manager_list_units(manager, "active", cron->unit, &running);
    return running.root;
}

int answer_pause(const Viewer *viewer, const Query *query, Answer *answer) {
    Pause pause = pause_of_query(query);

    if ((query->flags & QUERY_UNTIL) && pause.until <= time_now())
        return usage_error("The pause would end on %s, which has passed.",
                           zone_format(zone_of_host(NULL), pause.until).text);
    if (!is_for_host(viewer, query))
        return change_jobs(viewer, query, pause_job);
    if (another_cron_runs())
        return command_error("Another cron runs the jobs here, and crontimer cannot pause them.");

    int status = put_pause(viewer, &pause, /* job= */ NULL);
    pause_show_on_cron();
    return status;
}

/* The end of an incident must not wake a job that was paused for a reason of its own. */
static int resume_host(const Viewer *viewer) {
    _cleanup_(visible_jobs_done) VisibleJobs visible = VISIBLE_JOBS_EMPTY;

    if (!pause_is_set(PAUSE_ALL))
        log_info("There is no pause of all jobs.");
    else if (pause_clear(PAUSE_ALL) < 0)
        return EXIT_FAILURE;
    else {
        journal_paused(/* job= */ NULL, /* paused= */ false, "root");
        log_info("Ended the pause of all jobs.");
    }
    pause_show_on_cron();

    (void)visible_jobs_load(&visible, viewer, JOBS_TO_READ, /* wanted= */ NULL);
    FOREACH_ARRAY(job, visible.jobs, visible.n_jobs)
        if (pause_is_set((*job)->name))
            log_info("%s has a pause of its own, and keeps it.", (*job)->name);
    return EXIT_SUCCESS;
}

int answer_resume(const Viewer *viewer, const Query *query, Answer *answer) {
    (void)answer;
    return is_for_host(viewer, query) ? resume_host(viewer) : change_jobs(viewer, query, resume_job);
}

static bool is_start(const Job *job, time_t t) {
    time_t previous;

    return job_previous(job, t, &previous) >= 0 && previous == t;
}

/* With RANDOM_DELAY, people know a slot by its own time or by that of its start. */
static int find_past_slot(const Job *job, time_t t, const Host *host, time_t *ret) {
    time_t delay = job->schedule.delay, start = is_start(job, t + delay) ? t + delay : t, before;

    if (!schedule_has_slots(&job->schedule))
        return usage_error("%s has no slots to repeat: its starts do not follow from the clock. Leave out --slot.",
                           job->name);
    if (start > 0 && start <= host->now && is_start(job, start)) {
        *ret = start - delay;
        return EXIT_SUCCESS;
    }
    if (start <= 0 || job_previous(job, MIN(t, host->now), &before) < 0)
        return usage_error("%s is no past slot of %s.", zone_format(host->zone, t).text, job->name);
    return usage_error("%s is no past slot of %s. The last one before it is %s.", zone_format(host->zone, t).text,
                       job->name, zone_format(host->zone, before - delay).text);
}

int check_user_may_run(const Job *job) {
    _cleanup_(ledger_done) Ledger ledger = {};
    unsigned going = 0;

    if (hold_on_job(job->name) == SKIP_STOPPED)
        return command_error("Cron is stopped, so only root can run %s.", job->name);
    if (pause_is_set(PAUSE_ALL) || pause_get(NULL, job->name).by == PAUSER_ROOT)
        return command_error("root paused %s, so only root can run it.", job->name);

    (void)ledger_peek(NULL, job->name, &ledger);
    FOREACH_ARRAY(run, ledger.open, ledger.n_open)
        going += run->result == RESULT_NONE;
    return going < USER_RUNS_MAX ? EXIT_SUCCESS : command_error("%s has %u runs under way already.", job->name, going);
}

int answer_run(const Viewer *viewer, const Query *query, Answer *answer) {
    _cleanup_(visible_jobs_done) VisibleJobs visible = VISIBLE_JOBS_EMPTY;
    _cleanup_(manager_freep) Manager *manager = NULL;
    RunRequest request = {.trigger = query->flags & QUERY_SLOT ? TRIGGER_REPEAT : TRIGGER_MANUAL,
                          .is_visit = query->flags & QUERY_SHELL};
    const Job *job;

    int status = visible_jobs_load(&visible, viewer, JOBS_TO_CONTROL, query->job);
    if (status == EXIT_SUCCESS)
        status = visible_jobs_find_own(&visible, viewer, query->job, &job);
    if (status == EXIT_SUCCESS && request.trigger == TRIGGER_REPEAT)
        status = find_past_slot(job, query->slot, visible.host, &request.slot);
    if (status != EXIT_SUCCESS)
        return status;

    closep(&visible.store_fd); /* the wait for the runner must not hold up `apply` */
    if ((viewer->name && check_user_may_run(job) != EXIT_SUCCESS) || manager_connect(&manager) < 0)
        return EXIT_FAILURE;
    if (request.is_visit)
        journal_visit(job, viewer->name ?: "root");
    answer->fd = request_run(manager, job->name, request);
    return answer->fd < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
