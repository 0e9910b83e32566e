/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>

#include "base/fs.h"
#include "base/log.h"
#include "cli/act/commands.h"
#include "cli/act/follow.h"
#include "cli/act/pause.h"
#include "cli/act/query.h"
#include "cli/input.h"
#include "ipc/request.h"
#include "state/hold.h"
#include "state/ledger-file.h"

/* Each run has a supervisor that is root's, and so outside the user's limits. */
#define USER_RUNS_MAX 8

static const char *arg_slot;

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

static int check_user_may_run(const Job *job) {
    _cleanup_(ledger_done) Ledger ledger = {};
    unsigned going = 0;

    if (hold_on_job(job->name) == SKIP_STOPPED)
        return log_failure(EPERM, "Cron is stopped, so only root can run %s.", job->name);
    if (pause_is_set(NULL, PAUSE_ALL) || pause_set_by(job->name) == PAUSER_ROOT)
        return log_failure(EPERM, "root paused %s, so only root can run it.", job->name);

    (void)ledger_peek(NULL, job->name, &ledger);
    FOREACH_ARRAY(run, ledger.open, ledger.n_open)
        going += run->result == RESULT_NONE;
    return going < USER_RUNS_MAX ? 0 : log_failure(EBUSY, "%s has %u runs under way already.", job->name, going);
}

int answer_run(const Viewer *viewer, const Query *query, Answer *answer) {
    _cleanup_(roster_done) Roster roster = ROSTER_EMPTY;
    _cleanup_(manager_freep) Manager *manager = NULL;
    RunRequest request = {.trigger = query->flags & QUERY_SLOT ? TRIGGER_REPEAT : TRIGGER_MANUAL};
    const Job *job;

    int status = roster_load(&roster, viewer, ROSTER_ACT, query->job);
    if (status == EXIT_SUCCESS)
        status = roster_find_own(&roster, viewer, query->job, &job);
    if (status == EXIT_SUCCESS && request.trigger == TRIGGER_REPEAT)
        status = find_past_slot(job, query->slot, roster.host, &request.slot);
    if (status != EXIT_SUCCESS)
        return status;

    closep(&roster.store_fd); /* the wait for the runner must not hold up `apply` */
    if ((viewer->name && check_user_may_run(job) < 0) || manager_connect(&manager) < 0)
        return EXIT_FAILURE;
    answer->fd = request_run(manager, job->name, request);
    return answer->fd < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int run_run(int n_operands, char **operands) {
    _cleanup_(answer_done) Answer answer = ANSWER_EMPTY;
    Query query = {.verb = VERB_RUN, .flags = arg_slot ? QUERY_SLOT : 0};
    int status = EXIT_SUCCESS;
    time_t slot = 0;

    (void)n_operands;
    if (arg_slot)
        status = input_time("--slot", arg_slot, zone_of_host(NULL), time_now(), &slot);
    query.slot = slot;
    if (status == EXIT_SUCCESS)
        status = query_ask(&query, operands[0], &answer);
    return status == EXIT_SUCCESS ? follow_run(answer.fd) : status;
}

const Command run_command = {
    .name = "run",
    .operands = "JOB",
    .summary = "Run a job now, just as its timer would, and show its output",
    .flags =
        (const Flag[]){{"slot", 0, "TIME", "Repeat this past slot, with its run id and window", .value = &arg_slot},
                       {}},
    .min_operands = 1,
    .max_operands = 1,
    .run = run_run,
};
