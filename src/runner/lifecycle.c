/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <unistd.h>

#include "base/alloc.h"
#include "base/exit-status.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/strv.h"
#include "crontab/stamp.h"
#include "gate/backlog.h"
#include "runner/admission.h"
#include "runner/attempt.h"
#include "runner/claim.h"
#include "runner/crowd.h"
#include "runner/handoff.h"
#include "runner/helpers.h"
#include "runner/job-service.h"
#include "runner/lifecycle.h"
#include "runner/service-start.h"
#include "runner/stub-launch.h"
#include "runner/stuck.h"
#include "state/applied.h"
#include "state/disk.h"
#include "state/outcome.h"

/* How long the service waits for mail and check-ins before they move to a scope. One that is being stopped has none. */
#define HELPER_PATIENCE (2 * USEC_PER_SEC)
#define HELPER_PATIENCE_WHEN_STOPPED (10 * USEC_PER_SEC)

#define APPLY_PAUSE (20 * USEC_PER_MSEC)
#define VISIT_PATIENCE (5 * USEC_PER_SEC)

typedef struct Lifecycle {
    Supervisor s;
    Handoff handoff;
    Admission admission;
    KeeperLink session;
    Claim claim;
    Helpers helpers;
    JobService service; /* without a supervisor for a plain job */
    Skip skip;          /* why the run did not start after all */
    char *detail;
    bool begun;
    Frame visit;
} Lifecycle;

/* Returns the descriptor for the shell's output. */
static int begin(Lifecycle *l) {
    l->begun = true;
    l->s.start_by = NEVER;
    closep(&l->s.firing->starting);
    if (l->s.visit)
        return -1;
    journal_started(l->s.job, &l->s.run);
    return helpers_start(&l->helpers, &l->s, &l->session);
}

static void run_in_service(Lifecycle *l) {
    JobService *service = &l->service;
    Supervisor *s = &l->s;
    bool lives_on = false;

    for (bool started = service_start(service); started && !lives_on && job_service_await(service);) {
        if (!l->begun && supervisor_may_go_on(s))
            (void)begin(l);
        if (l->begun) {
            stub_pass_limits(l->session.pid, service->stub.pid, s->job, &service->settings);
            attempts_run(s, &service->stub, &l->session.greeting, helpers_open_logger(&l->helpers, service->stub.pid));
            helpers_close_logger(&l->helpers);
        }
        lives_on = job_service_end_try(service, &l->session);
    }

    if (l->begun)
        job_service_judge(service);
    else if (supervisor_may_go_on(s))
        l->skip = job_service_reason(service, &l->detail);
    job_service_end_run(service);
}

/* Returns whether the run is this host's. */
static bool win_slot(Lifecycle *l) {
    if (!l->s.job->options.fleet || l->s.visit)
        return true;

    closep(&l->s.firing->starting);
    l->skip = claim_slot(&l->claim, &l->s, &l->session, &l->detail);
    if (l->skip != SKIP_NONE)
        return false;

    _cleanup_(strv_freep) char **variables = claim_variables(&l->claim);
    session_put_variables(&l->session, variables);
    admission_start_claimed(&l->admission);
    l->s.earlier_tries = l->claim.verdict.earlier_tries;
    return supervisor_may_go_on(&l->s);
}

static void run_admitted(Lifecycle *l) {
    Supervisor *s = &l->s;
    RunnerKind kind = s->firing->service->kind;

    /* Or a slot right after an edit would meet the old settings. */
    while (kind == RUNNER_BESIDE && supervisor_may_go_on(s) && job_is_being_applied(s->job->name))
        supervisor_pause(s, APPLY_PAUSE);

    /* A timer may start the plain service of a job that an edit has only just given settings. */
    if (kind == RUNNER_BESIDE || (kind == RUNNER_OF_JOB && s->job->settings))
        job_service_open(&l->service, s, firing_current_name(s->firing) ?: xstrdup(s->job->name));

    if (session_start(&l->session, s, l->service.s ? &l->service.settings : NULL) && supervisor_may_go_on(s) &&
        win_slot(l)) {
        if (l->service.s)
            run_in_service(l);
        else
            attempts_run(s, &l->session, /* launch= */ NULL, begin(l));
    }
    s->run.duration = s->run.started != 0 ? monotonic_now() - s->began : 0;

    if (l->begun || l->skip != SKIP_NONE)
        return;
    if (s->ending == RESULT_NONE)
        l->skip = supervisor_reason_to_give_up(s);
    s->run.result = l->skip != SKIP_NONE ? RESULT_NONE : s->ending ?: RESULT_REFUSED;
}

static int write_stamp(const void *argument) {
    const Supervisor *s = argument;

    return stamp_write(s->job, s->run.started / USEC_PER_SEC);
}

static void record_end(Lifecycle *l) {
    Supervisor *s = &l->s;
    LedgerFile *file = &s->firing->file;

    /* anacron stamps a failure too. A run that was cut off stays due. */
    if (s->job->schedule.class == SCHEDULE_PERIODIC && trigger_is_scheduled(s->run.trigger) && l->skip == SKIP_NONE &&
        s->run.result != RESULT_STOPPED) {
        int r = disk_write(write_stamp, s);
        if (r < 0)
            log_warning_errno(r, "Cannot write the stamp of %s to %s", s->job->name, STAMP_DIR);
    }

    ledger_file_begin(file);
    claim_borrow_trouble(&l->claim, &file->ledger.trouble);
    if (l->skip == SKIP_NONE)
        record_ended(file, s->job, &s->run, s->firing->verdict.window_start, &s->usage, l->session.greeting.data);
    else {
        ledger_remove_open(&file->ledger, s->run.pid);
        file->ledger.ended = monotonic_now();
        s->run.started = 0;
        record_skipped(file, s->job, &s->run, s->run.slot, l->skip, l->detail);
    }
    claim_end(&l->claim, l->skip, &file->ledger.trouble);

    /* Stopping a job's service stops the runs that wait for it too, and those are in no unit that would tell them. */
    if (s->run.result == RESULT_STOPPED && l->service.stopped) {
        (void)ledger_file_signal(file, PRESENCE_WAITING, SIGTERM);
        (void)ledger_file_signal(file, PRESENCE_WAITING_MANUAL, SIGTERM);
    }
    admission_release(&l->admission);
    ledger_file_commit(file, SAVE_NOW);
}

static void tell_client(const Lifecycle *l) {
    const Supervisor *s = &l->s;

    if (s->firing->client < 0)
        return;

    unsigned char status = l->skip != SKIP_NONE ? EXIT_NOT_RUN : (unsigned char)run_exit_status(&s->run);
    _cleanup_free_ char *outcome = run_describe_result(&s->run);
    if (l->skip != SKIP_NONE)
        supervisor_note(s, "Not started: %s.", l->detail ?: skip_describe(l->skip));
    else if (s->run.result == RESULT_REFUSED)
        supervisor_note(s, "%s", l->session.greeting.data);
    else if (s->run.result != RESULT_SUCCESS && s->run.result != RESULT_FAILURE && !s->visit)
        supervisor_note(s, "The job %s.", outcome);
    (void)frame_send_data(s->firing->client, REPLY_END, &status, 1, /* patience= */ 0);
}

/* The runner's service fails for the job's latest result, unless the job's own service has. */
static int service_status(const Lifecycle *l) {
    const Run *run = &l->s.run, *last = &l->s.firing->file.ledger.last;
    bool shown = l->service.s && l->service.number == 0 && l->begun;

    if (l->s.visit || backlog_has_run(l->s.job, run))
        return result_is_failure(last->result) && !(shown && last->slot == run->slot) ? run_exit_status(last)
                                                                                      : EXIT_SUCCESS;
    return l->skip == SKIP_NONE && result_is_failure(run->result) && !shown ? run_exit_status(run) : EXIT_SUCCESS;
}

/* A run that has left the service has none to end with it. So the service is started for a moment: to fail, or to give
 * the timer of "@300" an end to count from, or the next slot of a backlog its turn. */
static void pass_end_to_service(Supervisor *s, int exit_status) {
    LedgerFile *file = &s->firing->file;
    _cleanup_(manager_freep) Manager *manager = NULL;

    if ((exit_status == 0 && s->job->schedule.class != SCHEDULE_AFTER_RUN && !s->firing->outlook.backlog_waits) ||
        s->stopping)
        return;

    _cleanup_free_ char *name = firing_current_name(s->firing);
    if (!name)
        return;
    ledger_file_begin(file);
    file->ledger.unreported = exit_status;
    ledger_file_commit(file, SAVE_NEVER);
    if (manager_connect(&manager) >= 0)
        (void)request_kick(manager, name, KICK_TO_LOOK);
}

/* The session ends with its last helper. Without a session, a child may be mailing about a hold-up. */
static void await_helpers(Lifecycle *l) {
    Supervisor *s = &l->s;
    usec_t deadline = monotonic_after(s->stopping ? HELPER_PATIENCE_WHEN_STOPPED : HELPER_PATIENCE);

    if (l->session.fd >= 0)
        keeper_link_finish(&l->session, EXIT_SUCCESS);
    supervisor_take_signals(s);
    while (s->has_children && (l->session.pid == 0 || kill(l->session.pid, 0) >= 0) && monotonic_now() < deadline)
        supervisor_step(s, deadline);
}

static void run_slot(Lifecycle *l) {
    Firing *firing = l->s.firing;

    l->skip = admission_wait(&l->admission, &l->s);
    if (l->skip == SKIP_NONE) {
        sd_event_source *stuck = stuck_watch(&l->s);

        if (firing->outlook.backlog_waits)
            handoff_now(&l->handoff);
        run_admitted(l);
        sd_event_source_disable_unref(stuck);
        record_end(l);
        helpers_end(&l->helpers);
    }
    firing->outlook.backlog_waits = backlog_has_room(l->s.job, &firing->file.ledger, /* starting= */ NULL);
}

/* A visit waits for nothing, counts for nothing, and leaves the service to the timer at once. */
static void receive_visit(Lifecycle *l) {
    Supervisor *s = &l->s;

    ledger_file_commit(&s->firing->file, SAVE_NOW);
    l->visit = (Frame){};
    s->visit = &l->visit;
    s->firing->service->exit_status = service_status(l);
    if (frame_receive(s->firing->client, VISIT_SIZE_MAX, VISIT_PATIENCE, &l->visit) < 0 ||
        l->visit.type != REQUEST_VISIT || l->visit.n_fds != 3) {
        l->skip = SKIP_STOPPED;
        return;
    }

    l->visit.fds[3] = -1;
    handoff_now(&l->handoff);
    run_admitted(l);
    frame_done(&l->visit);
}

bool lifecycle_run(Firing *firing) {
    Lifecycle l = {.session = KEEPER_LINK_CLOSED};
    OwnService *own = firing->service;
    Supervisor *s = &l.s;

    if (supervisor_open(s, firing) < 0) {
        firing_skip(firing, SKIP_MISSED);
        own->exit_status = EXIT_FAILURE;
        return false;
    }
    handoff_arm(&l.handoff, s);

    (firing->is_visit ? receive_visit : run_slot)(&l);
    s->timeout = s->start_by = NEVER;
    own->exit_status = service_status(&l);
    bool ends_in_service = own->held;

    crowd_put_off_exit(s);
    await_helpers(&l);
    tell_client(&l);
    if (!ends_in_service && !s->visit)
        pass_end_to_service(s, own->exit_status);
    if (l.service.s && l.service.number > 0 && l.service.stub.fd >= 0) {
        handoff_now(&l.handoff);
        job_service_outlast(&l.service);
    }
    job_service_done(&l.service);
    handoff_leftovers(s);

    bool stopping = s->stopping;
    keeper_link_done(&l.session);
    handoff_done(&l.handoff);
    supervisor_done(s);
    free(l.detail);
    return stopping;
}
