/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "apply/kicks.h"
#include "gate/gate.h"
#include "ipc/request.h"

static void finish_pending(Pass *pass, const Change *change, sd_id128_t boot) {
    const char *name = change->job->name;
    _cleanup_(ledger_done) Ledger ledger = {};
    time_t since;

    pass->found.peek(name, &ledger);
    Kick kick = change_wants_kick(change, &ledger, moment_now(), boot, pass->host->clock_in_doubt, &since);
    if (kick == KICK_NONE || (kick == KICK_NOW && pass_check(pass, request_kick(pass->manager, name, since))))
        pending_clear(name);
}

/* A correction back wakes no timer, and a later step forward would hide it from the gate. */
static bool must_see_correction(const Pass *pass, const Job *job) {
    if (pass->clock_step >= 0 || !schedule_has_slots(&job->schedule))
        return false;

    _cleanup_(ledger_done) Ledger ledger = {};
    time_t now = time_now();
    pass->found.peek(job->name, &ledger);
    return ledger.watermark > now && step_back_is_correction(pass->clock_step, ledger.watermark, now);
}

/* PID 1 forgets a stopped timer, and so does not fire for what it has missed when the admin starts it again. */
static bool was_stopped_over_slot(Pass *pass, const Job *job) {
    usec_t started = 0;
    time_t newest;

    if (!job->options.persistent || !schedule_has_slots(&job->schedule) ||
        job_previous(job, pass->host->now, &newest) < 0)
        return false;

    _cleanup_(ledger_done) Ledger ledger = {};
    pass->found.peek(job->name, &ledger);
    return ledger.watermark != 0 && ledger.watermark < newest - job->schedule.delay &&
           manager_is_loaded(pass->manager, job->name, ".timer") &&
           pass_check(pass, manager_get_number(pass->manager, job->name, ".timer", UNIT_INTERFACE,
                                               "ActiveEnterTimestamp", &started)) &&
           started > newest * USEC_PER_SEC;
}

void kicks_send(Pass *pass) {
    sd_id128_t boot = {};

    (void)sd_id128_get_boot(&boot);
    FOREACH_ARRAY(change, pass->changes, pass->n_changes) {
        if (change->pending.due && change->stored && change->timer_ready)
            finish_pending(pass, change, boot);
        else if (!change->pending.due && was_stopped_over_slot(pass, change->job))
            pass_check(pass, request_kick(pass->manager, change->job->name, pass->host->now));
        if (must_see_correction(pass, change->job))
            pass_check(pass, request_kick(pass->manager, change->job->name, KICK_TO_LOOK));
    }
    manager_forget_jobs(pass->manager);
}
