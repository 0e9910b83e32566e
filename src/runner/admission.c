/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/paths.h"
#include "gate/backlog.h"
#include "runner/admission-rule.h"
#include "runner/admission.h"
#include "runner/holdup.h"
#include "state/outcome.h"
#include "state/pause.h"

/* A run that ends tells those that wait. This is for one that was killed, and for anacron's queue. */
#define RECHECK (20 * USEC_PER_SEC)

static usec_t earliest_start(const Supervisor *s) {
    usec_t delay = s->job->options.boot_delay * SEC_PER_MINUTE * USEC_PER_SEC;

    if (s->run.trigger != TRIGGER_CATCH_UP && s->run.trigger != TRIGGER_BOOT)
        return 0;
    return s->job->schedule.class == SCHEDULE_PERIODIC ? s->firing->outlook.decided.monotonic + delay : delay;
}

static usec_t latest_start(const Supervisor *s) {
    if (s->job->options.deadline == 0 || !trigger_is_scheduled(s->run.trigger) ||
        !schedule_has_slots(&s->job->schedule))
        return NEVER;
    return s->firing->outlook.decided.monotonic - s->run.lateness + s->job->options.deadline * USEC_PER_SEC;
}

static bool is_superseded_by_slots(const Job *job, const Run *run) {
    return trigger_is_scheduled(run->trigger) && !backlog_has_run(job, run);
}

static Overlap policy_of(const Job *job) {
    return job->schedule.class == SCHEDULE_PERIODIC ? OVERLAP_SKIP : job->options.overlap;
}

/* The jobs of an anacrontab run one after another. */
static bool take_anacron_turn(Admission *admission) {
    const Supervisor *s = admission->s;

    if (s->job->schedule.class != SCHEDULE_PERIODIC || !trigger_is_scheduled(s->run.trigger))
        return true;
    if (admission->anacron_lock < 0)
        admission->anacron_lock = open(RUNTIME_DIR "/anacron.lock", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    return admission->anacron_lock < 0 || flock(admission->anacron_lock, LOCK_EX | LOCK_NB) >= 0;
}

/* A slot that supersedes a waiting one gets its turn, or a job that fires often might never have one. */
static bool take_lock_turn(Admission *admission, bool supersedes) {
    Supervisor *s = admission->s;
    Ledger *ledger = &s->firing->file.ledger;
    int64_t turn = 0;

    if (!s->job->options.lock || s->job->options.fleet)
        return true;
    FOREACH_ARRAY(run, ledger->open, supersedes ? ledger->n_open : 0)
        if (is_superseded_by_slots(s->job, run))
            turn = turn ?: run->turn;
    if (admission->queue.fd < 0 && lock_queue_join(&admission->queue, s->job, turn) < 0)
        return false;
    if (lock_queue_has_turn(&admission->queue, s->job))
        return true;

    s->run.turn = admission->queue.turn;
    return false;
}

static bool runs_only_backlog(const Supervisor *s, unsigned running) {
    const Ledger *ledger = &s->firing->file.ledger;
    unsigned n = 0;

    FOREACH_ARRAY(run, ledger->open, ledger->n_open)
        n += run->started != 0 && backlog_has_run(s->job, run);
    return n > 0 && n >= running;
}

static void let_others_in(Admission *admission) {
    closep(&admission->anacron_lock);
    lock_queue_leave(&admission->queue, admission->s->job, SIGNAL_RUN_ENDED);
    ledger_file_leave(&admission->s->firing->file);
}

static void begin_waiting(Admission *admission) {
    Supervisor *s = admission->s;
    LedgerFile *file = &s->firing->file;

    admission->waiting = true;
    (void)ledger_file_enter(file, is_superseded_by_slots(s->job, &s->run) ? PRESENCE_WAITING : PRESENCE_WAITING_MANUAL);
    ledger_put_open(&file->ledger, &s->run);
    supervisor_note(s, "Waiting for %s.", s->run.turn != 0 ? "its CRON_LOCK" : "the run that is still going");
    own_service_ready(s->firing->service);
    closep(&s->firing->starting);
}

static void begin_running(Supervisor *s, unsigned others) {
    Moment now = moment_now();

    s->run.started = now.realtime;
    s->run.lateness += now.monotonic - s->firing->outlook.decided.monotonic;
    s->run.overlaps = others;
    s->run.turn = 0;
    s->began = now.monotonic;
    s->timeout = s->job->options.timeout != 0 ? s->began + s->job->options.timeout * USEC_PER_SEC : NEVER;
    (void)ledger_file_enter(&s->firing->file, PRESENCE_RUNNING);
    ledger_put_open(&s->firing->file.ledger, &s->run);
}

/* A run under CRON_FLEET starts only with its claim. Until then it is the fleet that lets a newer slot take its place.
 */
static void begin_claiming(Supervisor *s) {
    s->run.round = 0; /* no slot comes round again in a fleet */
    (void)ledger_file_enter(&s->firing->file, PRESENCE_WAITING_MANUAL);
    ledger_put_open(&s->firing->file.ledger, &s->run);
}

static void give_up(Admission *admission, Skip reason) {
    Supervisor *s = admission->s;
    LedgerFile *file = &s->firing->file;

    let_others_in(admission);
    ledger_remove_open(&file->ledger, s->run.pid);
    record_skipped(file, s->job, &s->run, s->run.slot, reason, /* detail= */ NULL);
}

static void report_holdup(const Supervisor *s) {
    const Job *job = s->job;
    TimeText slot = zone_format(job->zone, s->run.slot + job->schedule.delay);
    _cleanup_free_ char *what =
        job->schedule.class == SCHEDULE_PERIODIC
            ? xasprintf("had not ended when the job was due again on %s: it, or an anacrontab job before it, hangs",
                        slot.text)
            : xasprintf("was still going when the slot of %s came, and holds up the job (CRON_OVERLAP=%s)", slot.text,
                        overlap_to_string(policy_of(job)));

    holdup_report(job, what);
}

/* One look, which unlocks the ledger. `hold` counts only once nothing else is in the way. */
static AdmissionRuling look(Admission *admission, Skip hold) {
    Supervisor *s = admission->s;
    LedgerFile *file = &s->firing->file;
    AdmissionFacts facts = {
        .policy = policy_of(s->job),
        .scheduled = is_superseded_by_slots(s->job, &s->run),
        .fleet = s->job->options.fleet,
        .first_look = !admission->waiting,
        .running = ledger_file_signal(file, PRESENCE_RUNNING, 0),
        .earlier_queued =
            s->job->schedule.class == SCHEDULE_PERIODIC && ledger_file_signal(file, PRESENCE_WAITING, 0) > 0,
        .holdup_reported = file->ledger.holdup_reported,
        .too_early = monotonic_now() < admission->not_before,
        .give_up = supervisor_reason_to_give_up(s),
    };
    facts.only_backlog = runs_only_backlog(s, facts.running);

    AdmissionRuling ruling = admission_rule(&facts);
    int64_t turn = s->run.turn;

    file->ledger.holdup_reported |= ruling.report_holdup;
    if (ruling.report_holdup && file->ledger.n_open > 0)
        record_stuck(file, s->job, file->ledger.open, "has not ended, and holds up the next");
    if (ruling.supersede_waiting)
        (void)ledger_file_signal(file, PRESENCE_WAITING, SIGNAL_MAKE_WAY);
    if (ruling.replace_running)
        (void)ledger_file_signal(file, PRESENCE_RUNNING, SIGNAL_MAKE_WAY);

    ruling.wait = ruling.wait || (ruling.skip == SKIP_NONE && !(take_anacron_turn(admission) &&
                                                                take_lock_turn(admission, ruling.supersede_waiting)));
    if (ruling.wait && admission->waiting && s->run.turn == turn) {
        ledger_file_unlock(file);
        return ruling;
    }

    if (!ruling.wait && ruling.skip == SKIP_NONE)
        ruling.skip = hold;
    if (ruling.wait)
        begin_waiting(admission);
    else if (ruling.skip == SKIP_NONE && facts.fleet)
        begin_claiming(s);
    else if (ruling.skip == SKIP_NONE)
        begin_running(s, facts.running);
    else
        give_up(admission, ruling.skip);
    ledger_file_commit(file, SAVE_NOW);
    return ruling;
}

Skip admission_wait(Admission *admission, Supervisor *s) {
    *admission = (Admission){.s = s, .not_before = earliest_start(s), .anacron_lock = -1, .queue.fd = -1};
    s->start_by = latest_start(s);

    for (Skip hold = SKIP_NONE;;) {
        supervisor_take_signals(s); /* a newer slot signals under the ledger's lock */

        AdmissionRuling ruling = look(admission, hold);
        if (ruling.report_holdup)
            report_holdup(s);
        if (!ruling.wait) {
            if (s->firing->saw_spent_pause)
                pause_forget_spent(s->job->name);
            return ruling.skip;
        }

        usec_t now = monotonic_now();
        supervisor_step(s, now < admission->not_before ? admission->not_before : now + RECHECK);
        hold = firing_current_hold(s->firing);
        ledger_file_begin(&s->firing->file);
    }
}

void admission_start_claimed(Admission *admission) {
    LedgerFile *file = &admission->s->firing->file;

    ledger_file_begin(file);
    begin_running(admission->s, ledger_file_signal(file, PRESENCE_RUNNING, 0));
    ledger_file_commit(file, SAVE_NEVER); /* the run is on disk as open, which is all that a power cut needs */
}

void admission_release(Admission *admission) {
    LedgerFile *file = &admission->s->firing->file;

    let_others_in(admission);
    (void)ledger_file_signal(file, PRESENCE_WAITING, SIGNAL_RUN_ENDED);
    (void)ledger_file_signal(file, PRESENCE_WAITING_MANUAL, SIGNAL_RUN_ENDED);
}
