/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/paths.h"
#include "runner/admission.h"
#include "state/hold.h"
#include "state/outcome.h"

/* A run that ends tells those that wait. This is for one that was killed, and for anacron's queue. */
#define RECHECK (20 * USEC_PER_SEC)

typedef struct Admission {
    Supervision *s;
    LedgerFile *file;
    Overlap policy;
    bool scheduled;
    usec_t not_before, not_after; /* monotonic */
    bool waiting;
} Admission;

static usec_t earliest_start(const Supervision *s) {
    usec_t delay = s->job->options.boot_delay * SEC_PER_MINUTE * USEC_PER_SEC;

    if (s->run.trigger != TRIGGER_CATCH_UP && s->run.trigger != TRIGGER_BOOT)
        return 0;
    return s->job->schedule.class == SCHEDULE_PERIODIC ? s->firing->decided.monotonic + delay : delay;
}

static usec_t latest_start(const Supervision *s) {
    if (s->job->options.deadline == 0 || !trigger_is_scheduled(s->run.trigger) ||
        !schedule_has_slots(&s->job->schedule))
        return NEVER;
    return s->firing->decided.monotonic - s->run.lateness + s->job->options.deadline * USEC_PER_SEC;
}

/* The jobs of an anacrontab run one after another. */
static bool take_anacron_turn(Supervision *s) {
    if (s->job->schedule.class != SCHEDULE_PERIODIC || !trigger_is_scheduled(s->run.trigger))
        return true;
    if (s->anacron_lock < 0)
        s->anacron_lock = open(RUNTIME_DIR "/anacron.lock", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    return s->anacron_lock < 0 || flock(s->anacron_lock, LOCK_EX | LOCK_NB) >= 0;
}

static Skip reason_to_give_up(const Admission *admission) {
    if (admission->s->ending != RESULT_NONE)
        return admission->s->ending == RESULT_REPLACED ? SKIP_SUPERSEDED : SKIP_STOPPED;
    return monotonic_now() > admission->not_after ? SKIP_DEADLINE : SKIP_NONE;
}

/* What may have changed during the wait. */
static Skip reason_not_to_start(const Admission *admission) {
    if (!admission->waiting || !admission->scheduled)
        return SKIP_NONE;

    _cleanup_free_ char *name = ledger_file_current_name(admission->file);
    return firing_job_exists(name) ? hold_on_job(name) : SKIP_REMOVED;
}

static void begin_waiting(Admission *admission) {
    admission->waiting = true;
    (void)ledger_file_enter(admission->file, admission->scheduled ? PRESENCE_WAITING : PRESENCE_WAITING_MANUAL);
    ledger_put_open(&admission->file->ledger, &admission->s->run);
    supervision_note(admission->s, "Waiting for the run that is still going.");
}

static void begin_running(Admission *admission, unsigned others) {
    Supervision *s = admission->s;
    Moment now = moment_now();

    s->run.started = now.realtime;
    s->run.lateness += now.monotonic - s->firing->decided.monotonic;
    s->run.overlaps = others;
    (void)ledger_file_enter(admission->file, PRESENCE_RUNNING);
    ledger_put_open(&admission->file->ledger, &s->run);
}

static void give_up(Admission *admission, Skip reason) {
    Supervision *s = admission->s;

    ledger_file_leave(admission->file);
    ledger_remove_open(&admission->file->ledger, s->run.pid);
    record_skipped(admission->file, s->job, &s->run, s->run.slot, reason, /* detail= */ NULL);
}

static void report_holdup(Admission *admission) {
    const Job *job = admission->s->job;
    TimeText slot = zone_format(job->zone, admission->s->run.slot + job->schedule.delay);
    _cleanup_free_ char *what =
        job->schedule.class == SCHEDULE_PERIODIC
            ? xasprintf("had not ended when the job was due again on %s: it, or an anacrontab job before it, hangs",
                        slot.text)
            : xasprintf("was still going when the slot of %s came, and holds up the job (CRON_OVERLAP=%s)", slot.text,
                        overlap_to_string(admission->policy));

    supervision_report_holdup(admission->s, what);
}

/* One look, under the ledger's lock. Returns false to go on waiting. */
static bool try_admit(Admission *admission, Skip *ret_reason, bool *ret_holdup) {
    LedgerFile *file = admission->file;
    unsigned others = ledger_file_signal(file, PRESENCE_RUNNING, 0);
    bool blocked = others > 0 && admission->policy != OVERLAP_ALLOW;
    Skip reason = reason_to_give_up(admission);
    bool still_queued =
        admission->s->job->schedule.class == SCHEDULE_PERIODIC && ledger_file_signal(file, PRESENCE_WAITING, 0) > 0;

    *ret_holdup = (blocked || still_queued) && admission->scheduled && admission->policy != OVERLAP_REPLACE &&
                  !admission->waiting && !file->ledger.holdup_reported;
    file->ledger.holdup_reported |= *ret_holdup;

    if (reason == SKIP_NONE && blocked && admission->policy == OVERLAP_SKIP)
        reason = SKIP_OVERLAP;

    if (reason == SKIP_NONE) {
        if (!admission->waiting && admission->scheduled)
            (void)ledger_file_signal(file, PRESENCE_WAITING, SIGNAL_MAKE_WAY);
        if (blocked && admission->policy == OVERLAP_REPLACE)
            (void)ledger_file_signal(file, PRESENCE_RUNNING, SIGNAL_MAKE_WAY);

        if (blocked || monotonic_now() < admission->not_before || !take_anacron_turn(admission->s))
            return false;
        reason = reason_not_to_start(admission);
    }

    if (reason == SKIP_NONE)
        begin_running(admission, others);
    else
        give_up(admission, reason);
    *ret_reason = reason;
    return true;
}

Skip admission_wait(Supervision *s) {
    Admission admission = {
        .s = s,
        .file = &s->firing->file,
        .policy = s->job->schedule.class == SCHEDULE_PERIODIC ? OVERLAP_SKIP : s->job->options.overlap,
        .scheduled = trigger_is_scheduled(s->run.trigger),
        .not_before = earliest_start(s),
        .not_after = latest_start(s),
    };

    for (;;) {
        Skip reason = SKIP_NONE;
        bool holdup, settled = try_admit(&admission, &reason, &holdup), first_wait = !settled && !admission.waiting;

        if (first_wait)
            begin_waiting(&admission);
        if (settled || first_wait)
            ledger_file_commit(admission.file, /* durable= */ true);
        else
            ledger_file_unlock(admission.file);
        if (holdup)
            report_holdup(&admission);
        if (settled)
            return reason;

        usec_t now = monotonic_now();
        supervision_step(s,
                         MIN(admission.not_after, now < admission.not_before ? admission.not_before : now + RECHECK));
        ledger_file_begin(admission.file);
        supervision_step(s, 0); /* a newer slot signals under this lock */
    }
}
