/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/process.h"
#include "base/strv.h"
#include "crontab/stamp.h"
#include "runner/admission.h"
#include "runner/attempt.h"
#include "runner/checkin.h"
#include "runner/environment.h"
#include "runner/mail.h"
#include "runner/scope.h"
#include "runner/shell.h"
#include "runner/supervisor.h"
#include "state/outcome.h"

/* How long the service waits for mail and check-ins before they move to a scope. One that is being stopped has none. */
#define HELPER_PATIENCE (2 * USEC_PER_SEC)
#define HELPER_PATIENCE_WHEN_STOPPED (10 * USEC_PER_SEC)

#define EXIT_TIMEOUT 124 /* as timeout(1) */
#define EXIT_NOT_RUN 75  /* EX_TEMPFAIL */

static int exit_status_of(const Run *run) {
    switch (run->result) {
    case RESULT_SUCCESS:
        return EXIT_SUCCESS;
    case RESULT_FAILURE:
        return run->status;
    case RESULT_SIGNAL:
        return 128 + run->status;
    case RESULT_TIMEOUT:
        return EXIT_TIMEOUT;
    case RESULT_REPLACED:
    case RESULT_STOPPED:
        return 128 + SIGTERM;
    default:
        return EXIT_NOT_RUN;
    }
}

static void record_end(Supervision *s) {
    LedgerFile *file = &s->firing->file;

    /* anacron stamps a failure too. A run that was cut off stays due. */
    if (s->job->schedule.class == SCHEDULE_PERIODIC && trigger_is_scheduled(s->run.trigger) &&
        s->run.result != RESULT_STOPPED) {
        int r = stamp_write(s->job, s->run.started / USEC_PER_SEC);
        if (r < 0)
            log_warning_errno(r, "Cannot write the stamp of %s to %s", s->job->name, STAMP_DIR);
    }
    closep(&s->anacron_lock);

    ledger_file_begin(file);
    ledger_end_run(&file->ledger, &s->run, moment_now());
    if (s->run.result == RESULT_SUCCESS && trigger_has_slot(s->run.trigger))
        ledger_note_success(&file->ledger, (Window){s->firing->verdict.window_start, s->run.slot}, time_now());
    if (s->run.result == RESULT_REFUSED)
        record_skipped(file, s->job, &s->run, s->run.slot, SKIP_ACCOUNT, s->account.refusal);
    else
        journal_finished(s->job, &s->run, &s->usage);

    ledger_file_leave(file);
    (void)ledger_file_signal(file, PRESENCE_WAITING, SIGNAL_RUN_ENDED);
    (void)ledger_file_signal(file, PRESENCE_WAITING_MANUAL, SIGNAL_RUN_ENDED);
    ledger_file_commit(file, /* durable= */ true);
}

static void tell_helpers(Supervision *s) {
    struct pollfd output = {.fd = s->output[0], .events = POLLIN};

    closep(&s->output[1]);
    bool silent = poll(&output, 1, 0) > 0 && output.revents == POLLHUP;
    if (s->drain == 0 && (!silent || mail_is_wanted(s->job, &s->run, /* has_output= */ false)))
        supervision_start_drain(s);

    if (s->drain_outcome >= 0)
        (void)write_all(s->drain_outcome, &s->run, sizeof s->run);
    if (s->checkin_outcome >= 0)
        (void)dprintf(s->checkin_outcome, "%s %i\n", result_to_string(s->run.result), s->run.status);
    closep(&s->drain_outcome);
    closep(&s->checkin_outcome);
    closep(&s->output[0]);
}

static void run_job(Supervision *s) {
    const Ledger *ledger = &s->firing->file.ledger;

    int r = s->account.name ? 0 : account_look_up(&s->account, s->job);
    if (r >= 0)
        r = account_open_session(&s->account, s->job);
    if (r >= 0)
        r = pipe_for_account(&s->account, s->output);
    if (r < 0) {
        s->run.result = RESULT_REFUSED;
        record_end(s);
        supervision_note(s, s->account.refusal ?: "cannot create a pipe");
        return;
    }

    RunWindow window = {.start = s->firing->verdict.window_start,
                        .last_success =
                            ledger_last_success(ledger, (Window){s->firing->verdict.window_start, s->run.slot})};
    _cleanup_(strv_freep) char **environment = environment_of_run(s->job, &s->account, &s->run, window);

    journal_started(s->job, &s->run);
    s->checkin = checkin_start(s->firing->stored, &s->account, environment, ledger->usual_duration / USEC_PER_SEC,
                               &s->checkin_outcome);
    attempts_run(s, environment);
    record_end(s);
    tell_helpers(s);

    if (s->run.result != RESULT_SUCCESS && s->run.result != RESULT_FAILURE) {
        _cleanup_free_ char *outcome = run_describe_result(&s->run), *text = xasprintf("The job %s.", outcome);
        supervision_note(s, text);
    }
}

static void await_helpers(Supervision *s, usec_t deadline) {
    supervision_step(s, 0);
    while ((s->drain != 0 || s->checkin != 0 || s->notifier != 0) && monotonic_now() < deadline)
        supervision_step(s, deadline);
}

/* A run in a scope has no service to end with it. So the service is started for a moment: to fail, or to give the timer
 * of "@300" an end to count from. */
static void pass_end_to_service(Supervision *s, int exit_status) {
    LedgerFile *file = &s->firing->file;
    _cleanup_free_ char *name = ledger_file_current_name(file);
    _cleanup_(manager_freep) Manager *manager = NULL;

    if ((exit_status == 0 && s->job->schedule.class != SCHEDULE_AFTER_RUN) || s->ending == RESULT_STOPPED ||
        !firing_job_exists(name))
        return;

    ledger_file_begin(file);
    file->ledger.unreported = exit_status;
    ledger_file_commit(file, /* durable= */ false);
    if (manager_connect(&manager) >= 0)
        (void)request_kick(manager, name, KICK_TO_LOOK);
}

static void report_end(Supervision *s) {
    unsigned char status = (unsigned char)exit_status_of(&s->run);
    char byte;

    await_helpers(s, monotonic_now() + (s->ending == RESULT_STOPPED ? HELPER_PATIENCE_WHEN_STOPPED : HELPER_PATIENCE));
    if (!s->has_children)
        account_done(&s->account);

    Report report = {.exit_status = result_is_failure(s->run.result) ? status : 0, .leftovers = s->has_children};
    bool heard = send(s->link, &report, sizeof report, MSG_NOSIGNAL) >= 0;
    if (report.leftovers) {
        (void)TEMP_FAILURE_RETRY(recv(s->link, &byte, 1, 0));
        if (scope_is_current(SCOPE_RUN))
            (void)scope_adopt(s->job, SCOPE_LEFTOVERS, getpid(), /* stay= */ 0);
    }
    if (!heard)
        pass_end_to_service(s, report.exit_status);
    (void)request_reply(s->firing->client, REPLY_END, &status, 1);
}

void supervise(Firing *firing, int link) {
    Supervision s = {
        .firing = firing,
        .job = &firing->stored->job,
        .run = firing->verdict.run,
        .link = link,
        .signal_fd = signals_open((const int[]){SIGTERM, SIGINT, SIGCHLD, SIGNAL_MAKE_WAY, SIGNAL_RUN_ENDED, 0}),
        .output = {-1, -1},
        .drain_outcome = -1,
        .checkin_outcome = -1,
        .anacron_lock = -1,
    };

    if (s.signal_fd < 0)
        _exit(EXIT_FAILURE);
    s.run.pid = getpid();
    /* Orphans come to us, so having no children means that nothing of the run is left. */
    (void)prctl(PR_SET_CHILD_SUBREAPER, 1);

    Skip reason = admission_wait(&s);
    if (reason == SKIP_NONE)
        run_job(&s);
    else {
        _cleanup_free_ char *text = xasprintf("Not started: %s.", skip_describe(reason));
        supervision_note(&s, text);
    }

    report_end(&s);
    firing_let_go(firing);
    /* As under cron, the session lasts while the output is open. */
    await_helpers(&s, NEVER);
    account_done(&s.account);
    _exit(EXIT_SUCCESS);
}
