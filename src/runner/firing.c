/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/text.h"
#include "crontab/except.h"
#include "crontab/stamp.h"
#include "gate/backlog.h"
#include "runner/firing.h"
#include "runner/starter.h"
#include "state/applied.h"
#include "state/hold.h"
#include "state/outcome.h"
#include "systemd/unit-text.h"

void firing_done(Firing *firing) {
    ledger_file_close(&firing->file);
    closep(&firing->client);
    closep(&firing->starting);
    stored_job_free(firing->stored);
}

/* Under the store's lock, since `apply` renames the ledger before the stored job. */
char *firing_current_name(const Firing *firing) {
    _cleanup_close_ int store = store_open(/* exclusive= */ false);
    _cleanup_free_ char *name = ledger_file_current_name(&firing->file);

    return faccessat(store, name, F_OK, 0) >= 0 ? TAKE_PTR(name) : NULL;
}

Skip firing_current_hold(const Firing *firing) {
    if (!trigger_obeys_holds(firing->verdict.run.trigger))
        return SKIP_NONE;

    _cleanup_free_ char *name = firing_current_name(firing);
    return name ? hold_on_job(name) : SKIP_REMOVED;
}

/* An edit that ended before the slot counts for it. If it gives the job another name or its first settings, the slot is
 * left to the service that `apply` starts in place of this one. */
static int load(Firing *firing, const char *name) {
    for (bool waited = false;; waited = true) {
        _cleanup_close_ int store = store_open(/* exclusive= */ false);

        int r = store < 0 ? store : store_load(store, name, zone_of_host(NULL), &firing->stored);
        if (r == -ENOENT && !waited)
            log_warning("%s is not scheduled: its line is gone, or " MAIN_SERVICE " has not loaded it yet.", name);
        if (r < 0)
            return r == -ENOENT ? r : log_errno(r, "Cannot load the job %s", name);

        const Job *job = &firing->stored->job;
        if (waited || crontab_is_applied(job->source.path))
            return job->settings && firing->service->kind == RUNNER_OF_JOB ? -ENOENT
                                                                           : ledger_file_open(&firing->file, job->name);

        closep(&store);
        crontab_await_apply(job->source.path);
        stored_job_free(TAKE_PTR(firing->stored));
    }
}

static Verdict decide(Firing *firing, Wake *wake) {
    Job *job = &firing->stored->job;
    Arming arming = firing->stored->arming;

    wake->now = firing->outlook.decided = moment_now();
    stamp_load(job, NULL, wake->now.realtime / USEC_PER_SEC);

    wake->last_step = step_latest(wake->now);

    /* What is long past is not due in a zone that `apply` has yet to see, nor if it may have run unknown to us. */
    if (firing->file.damaged || (!job->options.zone && !streq(arming.host_zone, zone_name(job->zone)))) {
        usec_t age = MIN(wake->now.monotonic - arming.since.monotonic, SEC_PER_MINUTE * USEC_PER_SEC);

        arming.since = (Moment){wake->now.realtime - age, wake->now.monotonic - age};
        job->options.persistent = false;
    }
    return gate_decide(job, &arming, wake, &firing->file.ledger);
}

static void decide_by_hand(Firing *firing, RunRequest request) {
    const Run *last = &firing->file.ledger.last;
    time_t slot = request.trigger == TRIGGER_REPEAT ? request.slot : firing->outlook.decided.realtime / USEC_PER_SEC;

    /* A run that this process had before it was executed anew would have the same id. */
    if (!trigger_has_slot(request.trigger) && last->pid == getpid() && last->slot == slot) {
        sleep_usec(USEC_PER_SEC - firing->outlook.decided.realtime % USEC_PER_SEC);
        slot++;
    }
    firing->verdict = (Verdict){
        .decision = DECISION_START,
        .run = {.slot = slot, .trigger = request.trigger},
        .window_start = gate_window_start(&firing->stored->job, &firing->file.ledger, slot),
    };
}

static Wake wake_for_request(const char *name, Wake wake) {
    time_t since;

    if (request_take_kick(name, &since) && since != KICK_TO_LOOK)
        return (Wake){.boot = wake.boot, .cause = CAUSE_KICK, .since = since};
    if (wake.cause == CAUSE_LOOK)
        return wake;
    /* The timer may have fired along with the request. Any older slot is one that a stopped timer let pass. */
    return (Wake){.boot = wake.boot, .cause = CAUSE_LOOK, .since = time_now() - PROMPT_SECONDS};
}

static void record_lost(Firing *firing, Skipped lost) {
    if (lost.reason != SKIP_NONE)
        record_skipped(&firing->file, &firing->stored->job, &(Run){.slot = lost.first}, lost.last, lost.reason,
                       /* detail= */ NULL);
}

/* Under PERSISTENT=all they are owed, and the newest takes its turn after them. */
static void account_for_passed(Firing *firing) {
    const Job *job = &firing->stored->job;
    bool owes = backlog_owes_missed(job);
    Verdict *verdict = &firing->verdict;
    Ledger *ledger = &firing->file.ledger;

    FOREACH_ARRAY(passed, verdict->passed, ELEMENTSOF(verdict->passed))
        record_lost(firing, owes && passed->reason != SKIP_NONE ? backlog_owe(job, ledger, *passed) : *passed);
    if (owes && verdict->decision == DECISION_START && verdict->run.trigger == TRIGGER_CATCH_UP &&
        backlog_owe(job, ledger, (Skipped){verdict->run.slot, verdict->run.slot, SKIP_MISSED}).reason == SKIP_NONE)
        verdict->decision = DECISION_NOTHING;
}

/* For a wake that has nothing else to start. Returns whether the ledger may have changed. */
static bool consult_backlog(Firing *firing) {
    const Job *job = &firing->stored->job;
    Ledger *ledger = &firing->file.ledger;
    usec_t now = firing->outlook.decided.realtime;
    Run run;

    if (backlog_is_empty(ledger))
        return false;

    Skip hold = hold_on_job(job->name);
    for (Skipped lost; (lost = backlog_give_up(job, ledger, hold, now / USEC_PER_SEC)).reason != SKIP_NONE;)
        record_lost(firing, lost);

    _cleanup_(except_freep) Except *except = except_load(job, /* root= */ NULL);
    if (backlog_take(job, ledger, except, now, &run))
        firing->verdict =
            (Verdict){.decision = DECISION_START, .run = run, .window_start = gate_window_start(job, ledger, run.slot)};
    return true;
}

static void consult_gate(Firing *firing, Wake wake) {
    const char *name = firing->stored->job.name;
    RunRequest request = {.trigger = TRIGGER_MANUAL};
    bool requested = request_is_pending(name);

    (void)sd_id128_get_boot(&wake.boot);
    wake.timer_fired = starter_timer_fired();
    if (requested && wake.cause != CAUSE_KICK)
        wake = wake_for_request(name, wake);

    firing->verdict = decide(firing, &wake);
    if (firing->verdict.decision == DECISION_ASK) {
        starter_ask(firing->service, &wake);
        firing->verdict = decide(firing, &wake);
    }

    account_for_passed(firing);

    /* A slot goes first; the request then waits for the next look. */
    if (requested && firing->verdict.decision == DECISION_NOTHING)
        firing->client = request_take_run(name, &request);
    if (firing->verdict.decision == DECISION_MANUAL &&
        !starter_wants_run(firing->service, &firing->file, &request.trigger))
        firing->verdict.decision = DECISION_NOTHING;
    firing->is_visit = firing->client >= 0 && request.is_visit;
    if (firing->client >= 0 || firing->verdict.decision == DECISION_MANUAL)
        decide_by_hand(firing, request);
}

static usec_t next_firing(const Job *job, time_t now) {
    Schedule schedule = job->schedule;
    time_t next;

    if (schedule.class == SCHEDULE_PERIODIC)
        schedule.class = SCHEDULE_FIXED; /* its timer may fire on any day */
    if (!schedule_has_slots(&schedule) || schedule_next(&schedule, job->zone, now, &next) < 0)
        return 0;
    return next * USEC_PER_SEC;
}

bool firing_next_holds(const Firing *firing) {
    return next_firing(&firing->stored->job, time_now()) == firing->outlook.next;
}

static void renew_timer(void) {
    _cleanup_(manager_freep) Manager *manager = NULL;

    /* Unlike manager_start(), this may replace a start of `apply` that is queued; another follows. */
    if (manager_connect(&manager) >= 0)
        (void)sd_bus_call_method(manager_bus(manager), MANAGER_DESTINATION, MANAGER_PATH, MANAGER_INTERFACE,
                                 "StartUnit", NULL, NULL, "ss", CHANGED_SERVICE, "replace");
}

void firing_skip(Firing *firing, Skip reason) {
    const Run *run = &firing->verdict.run;

    record_skipped(&firing->file, &firing->stored->job, run, run->slot, reason, /* detail= */ NULL);
    ledger_file_commit(&firing->file, SAVE_NOW);
}

/* `handled` is the watermark before this wake. A catch-up goes back to the newest slot that is not excepted. */
static bool is_excepted(Firing *firing, time_t handled) {
    const Job *job = &firing->stored->job;
    _cleanup_(except_freep) Except *except = except_load(job, /* root= */ NULL);
    Run *run = &firing->verdict.run;
    time_t slot = run->slot;

    if (except_trouble(except))
        log_warning("The CRON_EXCEPT file of %s %s", job->name, except_trouble(except));
    while (except_skips(except, job, slot)) {
        slot = gate_window_start(job, &firing->file.ledger, slot);
        if (run->trigger != TRIGGER_CATCH_UP || slot <= handled || handled == 0)
            return true;
    }

    if (slot != run->slot) {
        record_skipped(&firing->file, job, run, run->slot, SKIP_EXCEPTED, /* detail= */ NULL);
        run->lateness += (run->slot - slot) * USEC_PER_SEC;
        run->slot = slot;
        firing->verdict.window_start = gate_window_start(job, &firing->file.ledger, slot);
    }
    return false;
}

static Skip consult_holds(Firing *firing) {
    PauseSurvey pauses = pause_survey(firing->stored->job.name);

    firing->saw_spent_pause = pauses.any_spent;
    return hold_given_pauses(pauses);
}

int firing_begin(Firing *firing, OwnService *service, Wake wake) {
    firing->service = service;

    int r = load(firing, service->job_name);
    if (r < 0)
        return r;

    const Job *job = &firing->stored->job;
    const Verdict *verdict = &firing->verdict;
    Ledger *ledger = &firing->file.ledger;

    ledger_file_begin(&firing->file);
    time_t handled = ledger->watermark;
    uint64_t n_records = ledger->n_runs + ledger->n_skips;
    record_interrupted(&firing->file, job);
    consult_gate(firing, wake);
    bool has_slot =
        verdict->decision == DECISION_START || (verdict->decision == DECISION_SKIP && verdict->reason != SKIP_NOT_DUE);
    bool changed = !has_slot && consult_backlog(firing);
    firing->outlook.backlog_waits = has_slot && !backlog_is_empty(ledger);

    time_t now = firing->outlook.decided.realtime / USEC_PER_SEC;
    firing->outlook.next = next_firing(job, now);
    firing->outlook.more_after = verdict->more ? verdict->run.slot + job->schedule.delay : 0;
    if (firing->stored->arming.renewal != 0 && now >= firing->stored->arming.renewal)
        renew_timer();

    if (verdict->decision == DECISION_START) {
        Skip reason = trigger_obeys_holds(verdict->run.trigger) ? consult_holds(firing) : SKIP_NONE;

        if (reason == SKIP_NONE && trigger_is_scheduled(verdict->run.trigger) && is_excepted(firing, handled))
            reason = SKIP_EXCEPTED;
        if (reason == SKIP_NONE) {
            firing->outlook.backlog_waits = backlog_has_room(job, ledger, &verdict->run);
            return 1;
        }
        firing_skip(firing, reason);
        return 0;
    }

    firing->unreported = TAKE_VALUE(ledger->unreported, 0);
    if (verdict->decision == DECISION_SKIP)
        record_skipped(&firing->file, job, &verdict->run, verdict->run.slot, verdict->reason, /* detail= */ NULL);
    changed |= ledger->watermark != handled || ledger->n_runs + ledger->n_skips != n_records;
    ledger_file_commit(&firing->file, changed ? SAVE_NOW : SAVE_NEVER);
    return 0;
}
