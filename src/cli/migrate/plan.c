/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/log.h"
#include "base/strv.h"
#include "base/text.h"
#include "cli/confirm.h"
#include "cli/migrate/handover.h"
#include "cli/migrate/orphans.h"
#include "cli/migrate/plan.h"

void plan_done(Plan *plan) {
    FOREACH_ARRAY(step, plan->steps, plan->n_steps)
        strv_free(step->argv);
    free(plan->steps);
}

Step *plan_add_action(Plan *plan, Action action) {
    ARRAY_APPEND(plan->steps, plan->n_steps, (Step){.action = action});
    return &plan->steps[plan->n_steps - 1];
}

Step *plan_add_command(Plan *plan, const char *const *words) {
    Step *step = plan_add_action(plan, ACTION_COMMAND);

    strv_extend(&step->argv, words);
    return step;
}

int run_program(const char *const *argv, bool quiet) {
    posix_spawn_file_actions_t actions;
    int status;
    pid_t pid;

    (void)fflush(stdout);
    if (posix_spawn_file_actions_init(&actions) != 0 ||
        (quiet && (posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0) != 0 ||
                   posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO) != 0)))
        out_of_memory();

    int r = posix_spawnp(&pid, argv[0], &actions, NULL, (char *const *)argv, environ);
    (void)posix_spawn_file_actions_destroy(&actions);
    if (r != 0)
        return -r;
    if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
        return -errno;
    return WIFEXITED(status) ? WEXITSTATUS(status) : -EINTR;
}

static void print_plan(const Plan *plan) {
    static const char *const descriptions[] = {
        [ACTION_TAKE_OVER] = "Pause the jobs that never ran, stop the old cron, and note its last minute",
        [ACTION_HAND_BACK] = "Stop crontimer.service and its timers just after a minute's jobs have started",
        [ACTION_ADOPT_ORPHANS] = "Let the running jobs of systemd-cron outlast their unit files",
    };

    (void)puts("The steps, none of which changes a crontab or stops a job:");
    FOREACH_ARRAY(step, plan->steps, plan->n_steps) {
        printf("  %zu. %s", (size_t)(step - plan->steps) + 1, descriptions[step->action] ?: "Run:");
        STRV_FOREACH(word, step->argv) {
            _cleanup_free_ char *printable = text_printable(*word);
            printf(" %s", printable);
        }
        (void)putchar('\n');
    }
}

static int run_step(const Plan *plan, const Step *step) {
    switch (step->action) {
    case ACTION_TAKE_OVER:
        return take_over(plan->comparison);
    case ACTION_HAND_BACK:
        return hand_back();
    case ACTION_ADOPT_ORPHANS:
        orphans_adopt();
        return 0;
    default: {
        int r = run_program((const char *const *)step->argv, /* quiet= */ false);

        if (r < 0)
            return log_errno(r, "Cannot run %s", step->argv[0]);
        return r == 0 || step->may_fail ? 0 : log_failure(EIO, "%s failed with status %i.", step->argv[0], r);
    }
    }
}

bool plan_asks(const Plan *plan) {
    return !plan->options->yes && isatty(STDIN_FILENO);
}

int plan_agree(const Plan *plan) {
    print_plan(plan);
    if (plan->options->dry_run)
        return 0;
    if (geteuid() != 0)
        return log_failure(EPERM, "Only root can switch the host's cron.");
    if (sd_booted() <= 0)
        return log_failure(ENOTSUP, "systemd is not running here.");
    return !plan_asks(plan) || is_confirmed() ? 1 : log_failure(ECANCELED, "Nothing was changed.");
}

int plan_run(const Plan *plan) {
    FOREACH_ARRAY(step, plan->steps, plan->n_steps) {
        int r = run_step(plan, step);
        if (r < 0) {
            log_error("The switch is not complete. Run the same command again to go on with it.");
            return r;
        }
    }
    return 0;
}
