/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/log.h"
#include "runner/attempt.h"
#include "runner/descendants.h"
#include "runner/shell.h"
#include "state/hold.h"

#define TERM_PATIENCE (10 * USEC_PER_SEC)
#define KILL_PATIENCE (10 * USEC_PER_SEC)
#define DEFAULT_RETRY_DELAY 10
#define BACKOFF_MAX SEC_PER_HOUR

/* Returns whether any process of the run was there. */
static bool signal_run(const Supervision *s, int signal) {
    pid_t helpers[] = {s->drain, s->checkin, s->notifier};
    /* Many programs take a second TERM as an order to drop their clean-up. */
    Reach reach = signal == SIGTERM && s->unit_signalled ? REACH_OTHER_UNITS : REACH_ALL;

    return descendants_signal(signal, reach, helpers, ELEMENTSOF(helpers)) > 0;
}

static bool wait_until_gone(Supervision *s, int signal, usec_t patience) {
    usec_t deadline = monotonic_now() + patience;

    /* Each process of the run ends as our child or as that of another, so the last one wakes us. */
    while (signal_run(s, signal)) {
        if (monotonic_now() >= deadline)
            return false;
        supervision_step(s, MIN(deadline, monotonic_now() + USEC_PER_SEC));
    }
    return true;
}

static void end_processes(Supervision *s) {
    (void)signal_run(s, SIGTERM);
    (void)signal_run(s, SIGCONT);
    if (!wait_until_gone(s, 0, TERM_PATIENCE) && !wait_until_gone(s, SIGKILL, KILL_PATIENCE))
        log_warning("Some processes of %s do not end, even when killed.", s->job->name);
}

/* "@300" has no slot that could find a run hung, and starts no other while it lasts. */
static usec_t overdue_after(const Supervision *s) {
    time_t usual = s->firing->file.ledger.usual_duration / USEC_PER_SEC;

    return (s->job->options.grace ?: MAX(MAX(s->job->schedule.period, 2 * usual), SEC_PER_HOUR)) * USEC_PER_SEC;
}

/* Waits for the shell, or if there is none until `until`. Returns false if the run has to end first. */
static bool wait_while_allowed(Supervision *s, usec_t until, usec_t timeout) {
    while (s->ending == RESULT_NONE && (s->shell != 0 || monotonic_now() < until))
        if (monotonic_now() >= timeout)
            s->ending = RESULT_TIMEOUT;
        else if (monotonic_now() >= s->overdue) {
            s->overdue = NEVER;
            supervision_report_holdup(s, "lasts longer than expected, and the next one starts only after its end");
        } else
            supervision_step(s, MIN(MIN(timeout, s->overdue), s->shell != 0 ? NEVER : until));
    return s->ending == RESULT_NONE;
}

static Run outcome_of_shell(const Supervision *s) {
    Run run = s->run;

    run.status = WIFEXITED(s->shell_status) ? WEXITSTATUS(s->shell_status) : WTERMSIG(s->shell_status);
    if (!WIFEXITED(s->shell_status))
        run.result = RESULT_SIGNAL;
    else
        run.result = options_count_as_success(&s->job->options, run.status) ? RESULT_SUCCESS : RESULT_FAILURE;
    return run;
}

static bool may_try_again(const Supervision *s) {
    _cleanup_free_ char *name = ledger_file_current_name(&s->firing->file);

    return !trigger_is_scheduled(s->run.trigger) || (firing_job_exists(name) && hold_on_job(name) == SKIP_NONE);
}

static void announce_retry(const Supervision *s, const Run *failed, time_t delay) {
    _cleanup_free_ char *outcome = run_describe_result(failed);
    _cleanup_free_ char *text =
        xasprintf("The job %s; trying again in %s.", outcome, format_duration(delay * USEC_PER_SEC).text);

    journal_retry(s->job, failed, s->usage.tries, delay);
    supervision_note(s, text);
}

void attempts_run(Supervision *s, char *const *environment) {
    const JobOptions *options = &s->job->options;
    usec_t began = monotonic_now(), timeout = options->timeout != 0 ? began + options->timeout * USEC_PER_SEC : NEVER;
    time_t delay = options->retry_delay ?: DEFAULT_RETRY_DELAY, longest = MAX(delay, BACKOFF_MAX);
    Run outcome = s->run;

    s->overdue = s->job->schedule.class == SCHEDULE_AFTER_RUN ? began + overdue_after(s) : NEVER;
    for (; s->ending == RESULT_NONE; delay = MIN(delay * 2, longest)) {
        pid_t pid = shell_spawn(s->job, &s->account, environment, s->output[1]);

        s->usage.tries++;
        s->shell = MAX(pid, 0);
        s->shell_status = W_EXITCODE(126, 0); /* unless it was started */
        if (!wait_while_allowed(s, 0, timeout))
            break;

        outcome = outcome_of_shell(s);
        if (outcome.result == RESULT_SUCCESS || s->usage.tries > options->retries)
            break;
        announce_retry(s, &outcome, delay);
        if (!wait_while_allowed(s, monotonic_now() + delay * USEC_PER_SEC, timeout) || !may_try_again(s))
            break;
    }

    if (s->ending != RESULT_NONE) {
        end_processes(s);
        outcome.result = s->ending;
        outcome.status = 0;
    }
    s->run = outcome;
    s->run.duration = monotonic_now() - began;
}
