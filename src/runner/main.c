/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* crontimer-run JOB: what a job's timer starts. It asks the gate, and supervises the run if one is due. */

#include <errno.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/exit-status.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/text.h"
#include "config.h"
#include "crontab/names.h"
#include "runner/crowd.h"
#include "runner/lifecycle.h"
#include "state/journal.h"
#include "systemd/start-socket.h"

/* A start of the job's service may be waiting for us, and must not meet the socket of a supervisor that was killed. */
static void rest_socket(Firing *firing) {
    if (firing->service->kind == RUNNER_BESIDE && ledger_file_claim(&firing->file, 0, /* take= */ true)) {
        (void)start_socket_rest(firing->service->job_name, /* replace= */ true);
        (void)ledger_file_claim(&firing->file, 0, /* take= */ false);
    }
}

_noreturn_ static void run(OwnService *service) {
    Firing firing = FIRING_EMPTY;
    bool stopping = false;

    firing.starting = crowd_begin_start();
    int r = firing_begin(&firing, service, own_service_enter(service));
    if (r < 0) {
        service->exit_status = r == -ENOENT ? EXIT_SUCCESS : EXIT_FAILURE;
        own_service_leave(service, &firing.outlook, /* stopping= */ true);
    }

    if (r > 0)
        stopping = lifecycle_run(&firing);
    else if (firing.unreported != 0)
        service->exit_status = firing.unreported;
    if (service->held && !service->said_ready)
        rest_socket(&firing);
    ledger_save_unsaved();
    if (!service->held)
        _exit(EXIT_SUCCESS);

    /* A failed service of a job that is gone would stay for good. */
    _cleanup_free_ char *name = service->exit_status != EXIT_SUCCESS ? firing_current_name(&firing) : NULL;
    if (!streq_ptr(name, service->job_name))
        service->exit_status = EXIT_SUCCESS;

    Outlook outlook = firing.outlook;
    firing_done(&firing);
    own_service_leave(service, &outlook, stopping);
}

int main(int argc, char **argv) {
    static const char usage[] = "Usage: crontimer-run [--beside | --like-cron] JOB\n"
                                "       crontimer-run --give-way\n"
                                "systemd runs this. To run a job now, use: crontimer run JOB";
    static const char *const kinds[] = {[RUNNER_BESIDE] = "--beside", [RUNNER_LIKE_CRON] = "--like-cron"};

    if (argc == 2 && word_in(argv[1], "-h --help --version")) {
        (void)puts(streq(argv[1], "--version") ? "crontimer-run " PROJECT_VERSION : usage);
        return EXIT_SUCCESS;
    }

    if (argc == 2 && streq(argv[1], "--give-way")) {
        crowd_give_way();
        return EXIT_SUCCESS;
    }

    int kind = argc == 2 ? RUNNER_OF_JOB : argc == 3 ? name_lookup(kinds, ELEMENTSOF(kinds), argv[1]) : -1;
    if (kind < 0 || !job_name_is_valid(argv[argc - 1]) || !getenv("INVOCATION_ID")) {
        (void)fprintf(stderr, "%s\n", usage);
        return EXIT_USAGE;
    }

    log_set_sink(log_to_journal);
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN); /* pam_limits sets the user's limits on the session too */
    run(&(OwnService){.argv = argv, .job_name = argv[argc - 1], .kind = (RunnerKind)kind});
}
