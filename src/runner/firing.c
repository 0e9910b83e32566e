/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/text.h"
#include "crontab/stamp.h"
#include "runner/firing.h"
#include "state/hold.h"
#include "state/outcome.h"
#include "systemd/unit-text.h"

void firing_let_go(Firing *firing) {
    ledger_file_close(&firing->file);
    closep(&firing->client);
}

void firing_done(Firing *firing) {
    firing_let_go(firing);
    stored_job_free(firing->stored);
}

bool firing_job_exists(const char *name) {
    _cleanup_free_ char *path = xasprintf(JOB_STORE_DIR "/%s", name);

    return access(path, F_OK) >= 0;
}

static int load(Firing *firing, const char *name) {
    _cleanup_close_ int store = store_open(/* exclusive= */ false);

    int r = store < 0 ? store : store_load(store, name, zone_of_host(NULL), &firing->stored);
    if (r == -ENOENT)
        log_warning("%s is not scheduled: its line is gone, or " MAIN_SERVICE " has not loaded it yet.", name);
    else if (r < 0)
        (void)log_errno(r, "Cannot load the job %s", name);
    return r < 0 ? r : ledger_file_open(&firing->file, firing->stored->job.name);
}

/* PID 1 forgets when a timer fired as soon as `apply` swaps it, which a step of the clock has both of them do. */
static usec_t firing_in_environment(void) {
    uint64_t fired = 0;

    (void)parse_unsigned(getenv("TRIGGER_TIMER_MONOTONIC_USEC") ?: "", INT64_MAX, &fired);
    return (usec_t)fired;
}

/* On systemd 252 that variable can hold an earlier firing, and then nothing tells who made this start. If the timer is
 * being swapped at a minute's edge, the safe guess is the one that starts nothing off schedule. */
static bool swap_may_hide_firing(usec_t timer_started) {
    const usec_t nearby = 2 * USEC_PER_SEC;
    Moment now = moment_now();

    return getenv("TRIGGER_UNIT") && floor_mod(now.realtime, SEC_PER_MINUTE * USEC_PER_SEC) < nearby &&
           (timer_started == 0 || now.monotonic - timer_started < nearby);
}

/* The TRIGGER_* variables can be stale. But a timer fires only while its service is inactive, so it made this start if
 * it has fired since the service last ended. */
static int ask_who_started(const char *name, Wake *wake) {
    _cleanup_(manager_freep) Manager *manager = NULL;
    usec_t fired = 0, ended = 0, timer_started = 0;

    int r = manager_connect(&manager);
    if (r >= 0)
        r = manager_get_number(manager, name, ".timer", TIMER_INTERFACE, "LastTriggerUSecMonotonic", &fired);
    if (r >= 0)
        r = manager_get_number(manager, name, ".service", UNIT_INTERFACE, "InactiveEnterTimestampMonotonic", &ended);
    if (r >= 0)
        r = manager_get_number(manager, name, ".timer", UNIT_INTERFACE, "ActiveEnterTimestampMonotonic",
                               &timer_started);
    if (r < 0)
        return r;

    if (fired == 0 && swap_may_hide_firing(timer_started)) {
        wake->cause = CAUSE_TIMER;
        return 0;
    }
    wake->cause = MAX(fired, firing_in_environment()) > ended ? CAUSE_TIMER : CAUSE_MANUAL;
    wake->timer_started = timer_started;
    return 0;
}

static Verdict decide(Firing *firing, Wake *wake) {
    Job *job = &firing->stored->job;
    Arming arming = firing->stored->arming;

    wake->now = firing->decided = moment_now();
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
    time_t slot = request.trigger == TRIGGER_REPEAT ? request.slot : firing->decided.realtime / USEC_PER_SEC;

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

static void consult_gate(Firing *firing, Wake wake) {
    const char *name = firing->stored->job.name;
    RunRequest request = {.trigger = TRIGGER_MANUAL};
    bool requested = request_is_pending(name);

    (void)sd_id128_get_boot(&wake.boot);
    if (requested && wake.cause != CAUSE_KICK)
        wake = wake_for_request(name, wake);

    firing->verdict = decide(firing, &wake);
    if (firing->verdict.decision == DECISION_ASK) {
        /* If PID 1 cannot say, the safe guess is the one that starts nothing off schedule. */
        if (ask_who_started(name, &wake) < 0)
            wake.cause = CAUSE_TIMER;
        firing->verdict = decide(firing, &wake);
    }

    FOREACH_ARRAY(passed, firing->verdict.passed, ELEMENTSOF(firing->verdict.passed))
        if (passed->reason != SKIP_NONE)
            record_skipped(&firing->file, &firing->stored->job, &(Run){.slot = passed->first}, passed->last,
                           passed->reason, /* detail= */ NULL);

    /* A slot goes first; the request then waits for the next look. */
    if (requested && firing->verdict.decision == DECISION_NOTHING)
        firing->client = request_take_run(name, &request);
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
    return next_firing(&firing->stored->job, time_now()) == firing->next;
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
    ledger_file_commit(&firing->file, /* durable= */ reason != SKIP_NOT_DUE);
}

int firing_begin(Firing *firing, const char *name, Wake wake) {
    int r = load(firing, name);
    if (r < 0)
        return r;

    const Job *job = &firing->stored->job;
    const Verdict *verdict = &firing->verdict;

    ledger_file_begin(&firing->file);
    record_interrupted(&firing->file, job);
    consult_gate(firing, wake);

    time_t now = firing->decided.realtime / USEC_PER_SEC;
    firing->next = next_firing(job, now);
    if (firing->stored->arming.renewal != 0 && now >= firing->stored->arming.renewal)
        renew_timer();

    if (verdict->decision != DECISION_START)
        firing->unreported = TAKE_VALUE(firing->file.ledger.unreported, 0);
    if (verdict->decision == DECISION_NOTHING) {
        ledger_file_commit(&firing->file, /* durable= */ false);
        return 0;
    }

    Skip reason = verdict->decision == DECISION_SKIP           ? verdict->reason
                  : trigger_is_scheduled(verdict->run.trigger) ? hold_on_job(name)
                                                               : SKIP_NONE;
    if (reason == SKIP_NONE)
        return 1;
    firing_skip(firing, reason);
    return 0;
}

void firing_close_interrupted(const char *name) {
    _cleanup_(firing_done) Firing firing = FIRING_EMPTY;

    if (load(&firing, name) < 0)
        return;
    ledger_file_begin(&firing.file);
    record_interrupted(&firing.file, &firing.stored->job);
    ledger_file_commit(&firing.file, /* durable= */ true);
}
