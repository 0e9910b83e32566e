/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gate/gate.h"
#include "gate/backlog.h"

typedef struct Gate {
    const Job *job;
    const Arming *arming;
    const Wake *wake;
    Ledger ledger;
    Verdict verdict;
    time_t now;
    time_t armed;
    usec_t armed_monotonic;
    usec_t step; /* the sum of the clock's steps since the last wake */
    bool rebooted, corrected;
} Gate;

static time_t next_start(const Job *job, time_t after) {
    time_t start = after;

    (void)job_next(job, after, &start);
    return start;
}

static time_t previous_start(const Job *job, time_t t) {
    time_t start = t;

    (void)job_previous(job, t, &start);
    return start;
}

/* The shorter of the gaps on either side of a start. */
static time_t gap_around(const Job *job, time_t start) {
    return MIN(start - previous_start(job, start - 1), next_start(job, start) - start);
}

static bool was_taken(const Gate *gate, time_t start) {
    time_t slot = start - gate->job->schedule.delay;

    return ledger_slot_was_taken(&gate->ledger, slot) || backlog_owes_slot(&gate->ledger, slot);
}

time_t gate_window_start(const Job *job, const Ledger *ledger, time_t slot) {
    time_t delay = job->schedule.delay;

    if (schedule_has_slots(&job->schedule))
        return previous_start(job, slot + delay - 1) - delay;
    return ledger->watermark != 0 ? MIN(ledger->watermark, slot) : slot;
}

/* The start up to which all are dealt with. */
static time_t handled_until(const Gate *gate) {
    const Arming *arming = gate->arming;

    return MAX(gate->ledger.watermark + gate->job->schedule.delay, gate->now >= arming->made ? arming->made_until : 0);
}

static void observe_clock(Gate *gate) {
    const Arming *arming = gate->arming;
    const Wake *wake = gate->wake;
    Ledger *ledger = &gate->ledger;
    usec_t since_armed = step_between(arming->since, wake->now);

    if (sd_id128_equal(ledger->boot, wake->boot))
        gate->step = step_between(ledger->seen, wake->now);
    else {
        /* Between boots a step forward looks like downtime, but one back shows. */
        gate->step = since_armed + MIN(arming->since.realtime - ledger->seen.realtime, 0);
        gate->rebooted = ledger->watermark != 0;
        ledger->taken = ledger->ended = ledger->unreported = 0;
    }
    /* Only damage puts these ahead, and they would hold the job back until the next boot. */
    if (MAX(ledger->taken, ledger->ended) > wake->now.monotonic)
        ledger->taken = ledger->ended = 1;

    gate->now = floor_div(wake->now.realtime, USEC_PER_SEC);
    /* Armed at 12:00 and set back to 11:00, the job must not wait for 12:00: the arming moves back with the clock. Set
     * forward to 13:00, it must still make up 12:30: the arming stays. */
    usec_t moved = since_armed != 0 ? MIN(since_armed - MAX(wake->last_step, 0), 0) : 0;
    gate->armed = floor_div(arming->since.realtime + moved, USEC_PER_SEC);
    gate->armed_monotonic = arming->since.monotonic;
    ledger->boot = wake->boot;
    ledger->seen = wake->now;
}

static void decide_start(Gate *gate, time_t start, Trigger trigger) {
    const Job *job = gate->job;
    time_t slot = start - job->schedule.delay;
    usec_t lateness = gate->wake->now.realtime - start * USEC_PER_SEC;

    gate->verdict.decision = DECISION_START;
    gate->verdict.window_start = gate_window_start(job, &gate->ledger, slot);
    gate->verdict.run = (Run){.slot = slot, .trigger = trigger, .lateness = lateness};
    /* A slot that joins the backlog is taken when its turn comes. */
    if (trigger == TRIGGER_CATCH_UP && backlog_owes_missed(job))
        gate->ledger.watermark = MAX(gate->ledger.watermark, slot);
    else
        gate->verdict.run.round = ledger_take_slot(&gate->ledger, gate->verdict.window_start, slot);
}

static void decide_skip(Gate *gate, Skip reason) {
    gate->verdict.decision = DECISION_SKIP;
    gate->verdict.reason = reason;
}

static void decide_nothing_due(Gate *gate) {
    static const Decision by_cause[] = {
        [CAUSE_UNKNOWN] = DECISION_ASK,  [CAUSE_TIMER] = DECISION_SKIP,   [CAUSE_MANUAL] = DECISION_MANUAL,
        [CAUSE_KICK] = DECISION_NOTHING, [CAUSE_LOOK] = DECISION_NOTHING,
    };

    gate->verdict.decision = by_cause[gate->wake->cause];
    gate->verdict.reason = SKIP_NOT_DUE;
}

/* Notes the starts in (after, until] as not made. */
static void pass_over(Gate *gate, time_t after, time_t until, Skip reason) {
    const Job *job = gate->job;
    Skipped *passed = gate->verdict.passed;

    if (after >= until || next_start(job, after) > until)
        return;
    while (passed->reason != SKIP_NONE)
        passed++;
    *passed = (Skipped){
        .first = next_start(job, after) - job->schedule.delay,
        .last = previous_start(job, until) - job->schedule.delay,
        .reason = reason,
    };
}

/* Accounts for the starts up to `until`, which will not be made, and moves the watermark past them. */
static void give_up_until(Gate *gate, time_t until) {
    time_t handled = handled_until(gate), left = gate->arming->away_since ?: gate->armed;

    if (gate->rebooted)
        pass_over(gate, handled, MIN(MIN(left, gate->armed), until), SKIP_DOWNTIME);
    pass_over(gate, MAX(handled, left), MIN(gate->armed, until), SKIP_REMOVED);
    pass_over(gate, MAX(handled, gate->armed), until, gate->step != 0 ? SKIP_CLOCK_STEP : SKIP_MISSED);
    if (gate->verdict.passed[0].reason != SKIP_NONE)
        gate->ledger.watermark = MAX(gate->ledger.watermark, until - gate->job->schedule.delay);
}

/* Returns the instant after which a start may still be made. */
static time_t follow_step_forward(Gate *gate, time_t newest) {
    /* A job that wakes rarely sees several steps as one. Only the last can have passed a slot without waking it. */
    usec_t last = gate->wake->last_step ?: gate->step;

    gate->corrected = step_is_correction(MAX(last, 0));
    if (gate->corrected)
        return was_taken(gate, newest) ? gate->now : gate->now - SEC_PER_MINUTE;
    if (step_is_correction(gate->step))
        return gate->now - MAX(last, 0) / USEC_PER_SEC - SEC_PER_MINUTE;
    return gate->now - CORRECTION_SECONDS;
}

static void follow_step_back(Gate *gate, time_t newest) {
    const Job *job = gate->job;
    bool by_timer = gate->wake->cause == CAUSE_TIMER || gate->wake->cause == CAUSE_UNKNOWN;

    gate->corrected = step_back_is_correction(gate->step, gate->ledger.watermark, gate->now);
    if (!gate->corrected && (gate->step >= 0 || job->schedule.class == SCHEDULE_FIXED))
        return;

    /* An hourly job runs at 12:00, and at 12:40 the clock is set back to 11:50. When the timer fires at 12:00 again,
     * the slot is due again, so the watermark goes back to before it. Had the clock been set to 12:20, a wake then must
     * not repeat 12:00. So it goes back only as far as a timer can be late, and for other wakes not past any start. */
    time_t reach = !by_timer ? 1 : gate->corrected ? SEC_PER_MINUTE : MIN(PROMPT_SECONDS, gap_around(job, newest) / 2);
    ledger_rewind(&gate->ledger, gate->now - MAX(reach, 1) - job->schedule.delay);
    backlog_follow_rewind(&gate->ledger);
}

/* A timer that is started again fires at once for what it missed, which is not to be made up. */
static time_t timer_start(const Gate *gate) {
    const Wake *wake = gate->wake;

    return floor_div(wake->now.realtime - (wake->now.monotonic - wake->timer_started) - MAX(gate->step, 0),
                     USEC_PER_SEC);
}

/* An interval job goes back to its minutes after a step, but leaves out a start that is within half a gap of another.
 */
static bool crowds_another_start(const Gate *gate, time_t start) {
    const Job *job = gate->job;
    bool again = was_taken(gate, start), stepped_over = gate->step > 0 && gate->now - start >= PROMPT_SECONDS;

    if (job->schedule.class == SCHEDULE_FIXED || gate->corrected || !(again || stepped_over || gate->step < 0))
        return false;
    /* The slots before it are made up, so leaving this one out would only make a gap. */
    if (backlog_owes_missed(job) && !again)
        return false;

    usec_t half_gap = gap_around(job, start) * USEC_PER_SEC / 2;
    if (stepped_over && next_start(job, start) * USEC_PER_SEC - gate->wake->now.realtime < half_gap)
        return true;
    /* Of a start in an earlier boot, all that is known is that it came before this boot. */
    return (again || gate->ledger.taken != 0) && gate->wake->now.monotonic - gate->ledger.taken < half_gap;
}

static bool may_catch_up(const Gate *gate, time_t start) {
    const Job *job = gate->job;

    /* `crontimer run` must start nothing but its own run. */
    if ((gate->wake->cause == CAUSE_LOOK && gate->step <= 0) || was_taken(gate, start))
        return false;
    return start == gate->arming->owed || (job->options.persistent && start > handled_until(gate) &&
                                           (gate->ledger.watermark != 0 || start > gate->armed));
}

/* In a crowded minute the timer fires on time, but the service starts late, and PID 1 is too busy to be asked. */
static bool is_prompt(const Gate *gate, time_t start) {
    time_t fired = gate->wake->timer_fired;

    return gate->now - start < PROMPT_SECONDS ||
           (gate->step == 0 && fired >= start && fired - start < PROMPT_SECONDS && gate->now - start < SEC_PER_MINUTE);
}

static void decide_slot(Gate *gate) {
    const Job *job = gate->job;
    const Wake *wake = gate->wake;
    time_t newest = previous_start(job, gate->now), start = newest;

    follow_step_back(gate, newest);
    time_t floor =
        gate->step > 0 && !gate->corrected ? follow_step_forward(gate, newest) : gate->now - CORRECTION_SECONDS;
    floor = MAX(MAX(floor, handled_until(gate)), MAX(gate->armed, wake->since));
    if (wake->timer_started != 0)
        floor = MAX(floor, timer_start(gate));

    /* Like cron, make up each fixed time that a step or a stall has passed over; of an interval, only the newest. A
     * stall can be told from a stopped timer only if PID 1 says when the timer started. */
    bool due = newest > floor, maybe_stopped = wake->cause == CAUSE_TIMER && wake->timer_started == 0;
    if (due && (job->schedule.class == SCHEDULE_FIXED ? gate->step > 0 || !maybe_stopped
                                                      : gate->step <= 0 && wake->cause == CAUSE_KICK))
        start = next_start(job, floor);

    bool prompt = due && is_prompt(gate, start) && !was_taken(gate, start);
    if (wake->cause == CAUSE_MANUAL || (wake->cause == CAUSE_UNKNOWN && !prompt)) {
        if (!job->options.persistent)
            give_up_until(gate, MIN(gate->armed, newest)); /* the next wake will not know of the downtime */
        decide_nothing_due(gate);
        return;
    }
    if (!due && !may_catch_up(gate, newest)) {
        give_up_until(gate, newest);
        decide_nothing_due(gate);
        return;
    }

    bool crowded = due && crowds_another_start(gate, start);
    give_up_until(gate, start - 1);
    decide_start(gate, start, due ? TRIGGER_TIMER : TRIGGER_CATCH_UP);
    gate->verdict.more = start < newest;
    if (crowded)
        decide_skip(gate, SKIP_CLOCK_STEP);
}

static void decide_after_run(Gate *gate) {
    usec_t idle = gate->wake->now.monotonic - MAX(MAX(gate->ledger.ended, gate->ledger.taken), gate->armed_monotonic);

    if (gate->wake->cause != CAUSE_MANUAL && gate->wake->cause != CAUSE_LOOK && gate->ledger.n_open == 0 &&
        idle >= gate->job->schedule.period * USEC_PER_SEC)
        decide_start(gate, gate->now, TRIGGER_TIMER);
    else
        decide_nothing_due(gate);
}

static void decide_periodic(Gate *gate) {
    const Job *job = gate->job;
    Cause cause = gate->wake->cause;
    int64_t today = job_day(job, gate->now);
    time_t start = zone_instant(job->zone, today * SEC_PER_DAY + calendar_next(&job->schedule.calendar, -1));
    unsigned hour = (unsigned)(floor_mod(zone_wall(job->zone, gate->now), SEC_PER_DAY) / SEC_PER_HOUR);

    /* The stamp is written at the end of a run, so only a new boot may repeat one that was cut off. */
    bool tried_today = gate->ledger.taken != 0 && job_day(job, gate->ledger.watermark) == today;
    bool due = job->schedule.due_day <= today && !tried_today && cause != CAUSE_MANUAL &&
               (cause != CAUSE_LOOK || start > gate->wake->since);
    bool in_hours = job->options.end_hour == 0 || (hour >= job->options.first_hour && hour < job->options.end_hour);

    if (due && gate->now >= start && gate->now - start < (cause == CAUSE_UNKNOWN ? PROMPT_SECONDS : SEC_PER_MINUTE))
        decide_start(gate, start, TRIGGER_TIMER);
    else if (due && in_hours && (cause == CAUSE_KICK || (cause != CAUSE_UNKNOWN && gate->now >= start)))
        decide_start(gate, gate->now, TRIGGER_CATCH_UP);
    else
        decide_nothing_due(gate);
}

Verdict gate_decide(const Job *job, const Arming *arming, const Wake *wake, Ledger *ledger) {
    Gate gate = {.job = job, .arming = arming, .wake = wake, .ledger = *ledger};

    observe_clock(&gate);

    if (schedule_has_slots(&job->schedule))
        decide_slot(&gate);
    else if (job->schedule.class == SCHEDULE_AFTER_RUN)
        decide_after_run(&gate);
    else if (job->schedule.class == SCHEDULE_PERIODIC)
        decide_periodic(&gate);
    else if (wake->cause == CAUSE_KICK && gate.ledger.taken == 0)
        decide_start(&gate, gate.now, TRIGGER_BOOT);
    else if (wake->cause == CAUSE_UNKNOWN)
        gate.verdict.decision = DECISION_MANUAL; /* @reboot has no timer */
    else
        decide_nothing_due(&gate);

    if (gate.verdict.decision == DECISION_START)
        gate.ledger.taken = wake->now.monotonic;
    if (gate.verdict.decision != DECISION_ASK)
        *ledger = gate.ledger;
    return gate.verdict;
}
