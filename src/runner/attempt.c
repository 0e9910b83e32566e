/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/process.h"
#include "crontab/command.h"
#include "runner/attempt.h"
#include "runner/cgroup.h"
#include "runner/descendants.h"
#include "runner/holdup.h"
#include "runner/shell.h"

#define TERM_PATIENCE (10 * USEC_PER_SEC)
#define KILL_PATIENCE (10 * USEC_PER_SEC)
#define DEFAULT_RETRY_DELAY 10
#define BACKOFF_MAX SEC_PER_HOUR
/* Most runs are over by then, and are spared the write. */
#define NOTE_LEADER_AFTER USEC_PER_SEC

typedef struct Attempts {
    Supervisor *s;
    KeeperLink *keeper;
    const Buffer *launch;
    int output;
    usec_t overdue; /* monotonic: when to report that the run holds up its job */
} Attempts;

/* The children of a session that was killed have come to us. Those of a stub have ended with its service. */
static pid_t ancestor_of_run(const Attempts *a) {
    return a->keeper->fd >= 0 ? a->keeper->pid : a->launch ? 0 : getpid();
}

/* Returns whether any process of the run was there. */
static bool signal_run(const Attempts *a, int signal) {
    /* Many programs take a second TERM as an order to drop their clean-up. */
    bool had_term = a->launch ? a->keeper->news.unit_signalled : a->s->unit_signalled;

    return descendants_signal(ancestor_of_run(a), signal, signal == SIGTERM && had_term ? REACH_OTHER_UNITS : REACH_ALL,
                              a->keeper->news.children + 1, a->launch ? 0 : KEEPER_CHILDREN_MAX - 1) > 0;
}

static bool wait_until_gone(const Attempts *a, int signal, usec_t patience) {
    usec_t deadline = monotonic_now() + patience;

    /* Each process of the run ends as the keeper's child or as that of another, so the last one wakes us. */
    for (; signal_run(a, signal); keeper_link_await_spawns(a->keeper, a->s)) {
        if (monotonic_now() >= deadline)
            return false;
        supervisor_step(a->s, MIN(deadline, monotonic_now() + USEC_PER_SEC));
    }
    return true;
}

static void end_processes(const Attempts *a) {
    /* A shell that has been ordered must be there to be found, and a helper must be known to be spared. */
    keeper_link_await_spawns(a->keeper, a->s);
    if (a->s->visit) /* an interactive shell ignores TERM */
        (void)signal_run(a, SIGHUP);
    (void)signal_run(a, SIGTERM);
    (void)signal_run(a, SIGCONT);
    if (!wait_until_gone(a, 0, TERM_PATIENCE) && !wait_until_gone(a, SIGKILL, KILL_PATIENCE))
        log_warning("Some processes of %s do not end, even when killed.", a->s->job->name);
}

/* "@300" has no slot that could find a run hung, and starts no other while it lasts. */
static usec_t overdue_after(const Supervisor *s) {
    time_t usual = s->firing->file.ledger.usual_duration / USEC_PER_SEC;

    return (s->job->options.grace ?: MAX(MAX(s->job->schedule.period, 2 * usual), SEC_PER_HOUR)) * USEC_PER_SEC;
}

static void step(Attempts *a, usec_t until) {
    supervisor_step(a->s, MIN(until, a->overdue));
    if (monotonic_now() >= a->overdue) {
        a->overdue = NEVER;
        holdup_report(a->s->job, "lasts longer than expected, and the next one starts only after its end");
    }
}

static void note_leader(const Attempts *a) {
    LedgerFile *file = &a->s->firing->file;
    Run run = a->s->run;
    Process leader;

    if (process_read(a->launch ? a->keeper->pid : a->keeper->news.children[KEEPER_SHELL], &leader) < 0)
        return;
    run.result = RESULT_NONE;
    run.leader = leader.pid;
    run.leader_birth = leader.birth;
    ledger_file_begin(file);
    ledger_put_open(&file->ledger, &run);
    ledger_file_commit(file, SAVE_NEVER);
}

/* Returns its status as from wait(2), or -1 if the run has to end first, or the keeper has gone without telling. */
static int await_shell(Attempts *a) {
    const KeeperLink *keeper = a->keeper;
    Supervisor *s = a->s;

    for (usec_t note_at = s->visit ? NEVER : monotonic_after(NOTE_LEADER_AFTER);
         s->ending == RESULT_NONE && keeper->fd >= 0 && keeper_link_has(keeper, KEEPER_SHELL);) {
        step(a, note_at);
        if (monotonic_now() >= note_at) {
            note_at = NEVER;
            note_leader(a);
        }
    }
    if (!keeper_link_has(keeper, KEEPER_SHELL))
        return keeper->news.shell_status;

    pid_t shell = keeper->news.children[KEEPER_SHELL];
    if (a->launch || keeper->fd >= 0 || !process_descends_from(shell, getpid()))
        return -1;
    for (s->orphan = shell; s->ending == RESULT_NONE && s->orphan != 0;)
        step(a, NEVER);
    return s->orphan == 0 ? s->orphan_status : -1;
}

static Result result_of_status(const Job *job, int status) {
    if (status < 0)
        return RESULT_INTERRUPTED;
    if (WIFEXITED(status))
        return options_count_as_success(&job->options, WEXITSTATUS(status)) ? RESULT_SUCCESS : RESULT_FAILURE;
    return WTERMSIG(status) == COMMAND_IDLE_SIGNAL && command_guard_length(job->command) > 0 ? RESULT_IDLE
                                                                                             : RESULT_SIGNAL;
}

static void try_once(Attempts *a) {
    _cleanup_close_ int input = shell_open_input(a->s->job);
    Supervisor *s = a->s;
    int status = W_EXITCODE(126, 0);

    s->usage.tries++;
    if (s->visit || (input >= 0 && a->output >= 0)) {
        keeper_link_spawn(a->keeper, KEEPER_SHELL, s->visit ? s->visit->fds : (int[]){input, a->output, a->output, -1},
                          a->launch);
        closep(&input);
        status = await_shell(a);
    }

    s->run.result = result_of_status(s->job, status);
    s->run.status = status < 0 || s->run.result == RESULT_IDLE ? 0
                    : WIFEXITED(status)                        ? WEXITSTATUS(status)
                                                               : WTERMSIG(status);
    if (run_exit_status(&s->run) == 128 + SIGKILL && cgroup_had_oom_kill(a->keeper->pid)) {
        s->run.result = RESULT_OOM;
        s->run.status = SIGKILL;
    }
}

static bool is_undisturbed(const Attempts *a) {
    return a->s->ending == RESULT_NONE && a->keeper->fd >= 0 && !a->keeper->news.unit_signalled;
}

static bool wait_to_retry(Attempts *a, time_t delay) {
    _cleanup_free_ char *outcome = run_describe_result(&a->s->run);

    journal_retry(a->s->job, &a->s->run, a->s->usage.tries, delay);
    supervisor_note(a->s, "The job %s; trying again in %s.", outcome, format_duration(delay * USEC_PER_SEC).text);
    for (usec_t until = monotonic_after(delay * USEC_PER_SEC); is_undisturbed(a) && monotonic_now() < until;)
        step(a, until);
    return is_undisturbed(a) && firing_current_hold(a->s->firing) == SKIP_NONE;
}

void attempts_run(Supervisor *s, KeeperLink *keeper, const Buffer *launch, int output) {
    const JobOptions *options = &s->job->options;
    time_t delay = options->retry_delay ?: DEFAULT_RETRY_DELAY, longest = MAX(delay, BACKOFF_MAX);
    usec_t overdue = s->job->schedule.class == SCHEDULE_AFTER_RUN && !s->visit ? s->began + overdue_after(s) : NEVER;
    Attempts a = {s, keeper, launch, output, overdue > monotonic_now() ? overdue : NEVER};

    for (; s->ending == RESULT_NONE; delay = MIN(delay * 2, longest)) {
        try_once(&a);
        if (!result_is_failure(s->run.result) || s->visit || s->earlier_tries + s->usage.tries > options->retries ||
            !is_undisturbed(&a) || !wait_to_retry(&a, delay))
            break;
    }

    /* When a whole scope is stopped, the shell's end may be heard of before our own signal. */
    supervisor_take_signals(s);
    if (s->ending != RESULT_NONE) {
        end_processes(&a);
        s->run.result = s->ending;
        s->run.status = 0;
    }
    s->usage.cpu += MIN(MAX(keeper->news.cpu, 0), DURATION_MAX * USEC_PER_SEC);
    s->usage.peak_memory = MAX(s->usage.peak_memory, keeper->news.peak_memory);
}
