/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* `crontimer backfill` only puts its range into the job's ledger, and asks how far the runner has got with it. */

#include "base/alloc.h"
#include "gate/backlog.h"
#include "gate/gate.h"
#include "ipc/request.h"
#include "query/control.h"
#include "state/hold.h"
#include "state/outcome.h"

/* Each run has a supervisor that is root's, and so outside the user's limits. */
#define USER_PARALLEL_MAX 8

static unsigned count_running(const Ledger *ledger) {
    unsigned n = 0;

    FOREACH_ARRAY(run, ledger->open, ledger->n_open)
        n += run->trigger == TRIGGER_BACKFILL && run->result == RESULT_NONE;
    return n;
}

static json_t *progress_to_json(const Job *job, const Ledger *ledger) {
    const Backfill *backfill = &ledger->backfill;
    unsigned running = count_running(ledger);

    return json_pack("{s:s, s:b, s:b, s:i, s:i, s:i, s:i}", "job", job->name, "going",
                     backfill->state == BACKFILL_GOING || running > 0, "cancelled",
                     backfill->state == BACKFILL_CANCELLED, "planned", backfill->n_planned, "running", running,
                     "succeeded", backfill->n_good, "failed", (int)(backfill->n_started - backfill->n_good - running));
}

static int make_plan(const Viewer *viewer, const Query *query, const Job *job, const Ledger *ledger, Backfill *ret,
                     json_t *slots) {
    _cleanup_(except_freep) Except *except = except_load(job, /* root= */ NULL);
    const Zone *zone = zone_of_host(NULL);
    time_t handled = MAX(ledger->watermark, time_now() - job->schedule.delay - SEC_PER_MINUTE);

    /* A slot that the timer has yet to take would run twice. */
    *ret = (Backfill){
        .state = BACKFILL_GOING,
        .range = {query->since - 1, MIN(query->until, handled)},
        .reached = query->since - 1,
        .all = query->flags & QUERY_ALL,
        .held = hold_on_job(job->name) != SKIP_NONE,
        .parallel = MAX(query->count, 1),
    };
    if (!schedule_has_slots(&job->schedule))
        return usage_error("%s has no slots to fill: its starts do not follow from the clock.", job->name);
    if (ret->parallel > (viewer->name ? USER_PARALLEL_MAX : BACKFILL_PARALLEL_MAX))
        return usage_error("--jobs takes at most %i.", viewer->name ? USER_PARALLEL_MAX : BACKFILL_PARALLEL_MAX);

    for (time_t slot = ret->reached; backfill_next(job, ledger, ret, except, slot, &slot);) {
        if (!ret->all && slot <= ledger->known_after)
            return command_error(
                "It is not known which slots of %s succeeded up to %s. Start after that, or run them all with --all.",
                job->name, zone_format(zone, ledger->known_after).text);
        if (++ret->n_planned > BACKFILL_SLOTS_MAX)
            return usage_error("That is more than %i slots. Take a shorter range.", BACKFILL_SLOTS_MAX);
        if (slots)
            json_add(slots, json_utc(slot));
    }
    return EXIT_SUCCESS;
}

static bool is_same_request(const Backfill *a, const Backfill *b) {
    return a->range.after == b->range.after && a->all == b->all;
}

/* With the ledger locked. The same call again follows the backfill that is under way. */
static int change_backfill(const Viewer *viewer, const Query *query, const Job *job, LedgerFile *file) {
    Ledger *ledger = &file->ledger;
    Backfill wanted;

    if (query->flags & QUERY_CANCEL) {
        if (ledger->backfill.state == BACKFILL_GOING)
            ledger->backfill.state = BACKFILL_CANCELLED;
        return EXIT_SUCCESS;
    }

    int status = make_plan(viewer, query, job, ledger, &wanted, /* slots= */ NULL);
    if (status != EXIT_SUCCESS)
        return status;
    record_interrupted(file, job);
    if (ledger->backfill.state != BACKFILL_GOING && count_running(ledger) == 0)
        ledger->backfill = wanted;
    else if (ledger->backfill.state != BACKFILL_CANCELLED && is_same_request(&ledger->backfill, &wanted))
        ledger->backfill.parallel = wanted.parallel;
    else
        return command_error("Another backfill of %s is under way. To end it: crontimer backfill %s --cancel",
                             job->name, job->name);
    return EXIT_SUCCESS;
}

static int write_backfill(const Viewer *viewer, const Query *query, const Job *job) {
    _cleanup_(ledger_file_close) LedgerFile file = LEDGER_FILE_CLOSED;

    if (ledger_file_open(&file, job->name) < 0)
        return EXIT_FAILURE;
    ledger_file_begin(&file);

    int status = change_backfill(viewer, query, job, &file);
    ledger_file_commit(&file, SAVE_NOW);
    return status;
}

int answer_backfill(const Viewer *viewer, const Query *query, Answer *answer) {
    _cleanup_(visible_jobs_done) VisibleJobs visible = VISIBLE_JOBS_EMPTY;
    _cleanup_(manager_freep) Manager *manager = NULL;
    _cleanup_(ledger_done) Ledger ledger = {};
    bool begins = query->flags & QUERY_SINCE;
    const Job *job;

    int status = visible_jobs_load(&visible, viewer, JOBS_TO_CONTROL, query->job);
    if (status == EXIT_SUCCESS)
        status = visible_jobs_find_own(&visible, viewer, query->job, &job);
    if (status == EXIT_SUCCESS && begins && viewer->name)
        status = check_user_may_run(job);
    if (status == EXIT_SUCCESS && (begins || (query->flags & QUERY_CANCEL)) && !(query->flags & QUERY_DRY_RUN))
        status = write_backfill(viewer, query, job);
    if (status != EXIT_SUCCESS)
        return status;

    (void)ledger_peek(NULL, job->name, &ledger);
    closep(&visible.store_fd);
    if (query->flags & QUERY_DRY_RUN) {
        answer->data = json_array();
        return make_plan(viewer, query, job, &ledger, &(Backfill){}, answer->data);
    }

    /* Each look of the client's also takes up a backfill whose runner was killed. */
    answer->data = progress_to_json(job, &ledger);
    if (ledger.backfill.state == BACKFILL_GOING && (begins || count_running(&ledger) == 0) &&
        (manager_connect(&manager) < 0 || request_kick(manager, job->name, KICK_TO_LOOK) < 0) && begins)
        return EXIT_FAILURE;
    return EXIT_SUCCESS;
}
