/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <fcntl.h>
#include <unistd.h>

#include "apply/pass.h"
#include "base/alloc.h"
#include "base/fs.h"
#include "base/text.h"
#include "gate/clock-step.h"
#include "gate/gate.h"
#include "ipc/request.h"
#include "state/ledger-file.h"

/* By these, Debian's cron and cronie know that this boot's @reboot jobs have been started. */
static const char *const cron_boot_markers[] = {"/run/crond.reboot", "/run/cron.reboot"};

/* Returns false if another cron has been here first. */
static bool claim_boot_jobs(void) {
    bool first = true;

    FOREACH_ARRAY(marker, cron_boot_markers, ELEMENTSOF(cron_boot_markers)) {
        first = first && access(*marker, F_OK) < 0;
        _cleanup_close_ int fd = open(*marker, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    }
    return first;
}

static bool slot_is_open(const Job *job, time_t start) {
    _cleanup_(ledger_done) Ledger ledger = {};

    return ledger_peek(NULL, job->name, &ledger) < 0 || ledger.watermark < start - job->schedule.delay;
}

/* Sets the instant after which the starts are to be made. */
static bool wants_slot_kick(const Pass *pass, const Change *change, time_t now, time_t *since) {
    const Job *job = change->job;
    time_t newest = 0;

    /* Without its timer, or its name, a job may have lost a slot just before this pass too. */
    *since = change->arming.since.realtime / USEC_PER_SEC;
    if (!change->rearmed)
        *since = MAX(*since, pass->began.realtime / USEC_PER_SEC - (pass->start_all ? 0 : SEC_PER_MINUTE));

    (void)job_previous(job, now, &newest);
    return (newest > *since || (pass->booting && job->options.persistent)) && slot_is_open(job, newest);
}

static bool has_open_run(const Job *job) {
    _cleanup_(ledger_done) Ledger ledger = {};

    if (ledger_peek(NULL, job->name, &ledger) < 0)
        return false;
    FOREACH_ARRAY(run, ledger.open, ledger.n_open)
        if (run->result == RESULT_NONE && trigger_is_scheduled(run->trigger))
            return true;
    return false;
}

/* Like anacron, start what is overdue: at a boot at once, and otherwise once its time of day has passed. */
static bool wants_periodic_kick(const Pass *pass, const Job *job, time_t now) {
    time_t time_of_day = floor_mod(zone_wall(job->zone, now), SEC_PER_DAY);

    return job->schedule.due_day <= job_day(job, now) &&
           (pass->booting || time_of_day >= calendar_next(&job->schedule.calendar, -1)) && !has_open_run(job);
}

/* PID 1 looks for a timer's next time after its last firing, or else its start. If the clock is set back behind that
 * while the service runs, or before any firing, the timer sleeps until the clock has made up the step. */
static bool timer_is_ahead(Manager *manager, const char *name) {
    _cleanup_free_ char *state = NULL;
    usec_t base = 0;

    int r = manager_get_number(manager, name, ".timer", TIMER_INTERFACE, "LastTriggerUSec", &base);
    if (r >= 0 && base == 0)
        r = manager_get_number(manager, name, ".timer", UNIT_INTERFACE, "InactiveExitTimestamp", &base);
    return r >= 0 && base > moment_now().realtime && manager_get_active_state(manager, name, ".timer", &state) >= 0 &&
           streq(state, "active");
}

static int restart_timer(Manager *manager, const char *name) {
    int r = manager_stop(manager, name, ".timer");

    if (r >= 0)
        r = manager_wait(manager);
    return r < 0 ? r : manager_start(manager, name, ".timer");
}

/* A correction back wakes no timer, and a later step forward would hide it from the gate. */
static bool must_see_correction(const Job *job, usec_t step, time_t now) {
    _cleanup_(ledger_done) Ledger ledger = {};

    return step < 0 && schedule_has_slots(&job->schedule) && ledger_peek(NULL, job->name, &ledger) >= 0 &&
           ledger.watermark > now &&
           (step < -CORRECTION_SECONDS * USEC_PER_SEC || ledger.watermark > now + CORRECTION_SECONDS);
}

static int follow_step(Manager *manager, const Job *job, usec_t step, time_t now) {
    bool has_calendar = schedule_has_slots(&job->schedule) || job->schedule.class == SCHEDULE_PERIODIC;
    int r = has_calendar && timer_is_ahead(manager, job->name) ? restart_timer(manager, job->name) : 0;

    return r >= 0 && must_see_correction(job, step, now) ? request_kick(manager, job->name, KICK_TO_LOOK) : r;
}

int pass_kick_jobs(Pass *pass) {
    bool boot_jobs = (pass->booting || pass->start_all) && claim_boot_jobs() && pass->booting;
    time_t now = time_now();
    usec_t step = step_note(moment_now());
    int result = 0;

    ledger_save_unsaved();

    FOREACH_ARRAY(change, pass->changes, pass->n_changes) {
        const Job *job = change->job;
        time_t since = now;
        bool kick;

        if (job->schedule.class == SCHEDULE_BOOT)
            kick = boot_jobs;
        else if (!change->timer_started)
            kick = false;
        else if (job->schedule.class == SCHEDULE_PERIODIC)
            kick = wants_periodic_kick(pass, job, now);
        else if (job->schedule.class == SCHEDULE_AFTER_RUN)
            kick = change->rearmed; /* gives the timer an end to count from, which a reload does not move */
        else
            kick = wants_slot_kick(pass, change, now, &since);

        int r = kick ? request_kick(pass->manager, job->name, since) : 0;
        if (r >= 0 && step != 0)
            r = follow_step(pass->manager, job, step, now);
        result = MIN(result, r);
    }
    return result;
}
