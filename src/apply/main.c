/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "apply/drop-in-moves.h"
#include "apply/job-files.h"
#include "apply/job-list.h"
#include "apply/kicks.h"
#include "apply/last-pass.h"
#include "apply/report.h"
#include "apply/store-update.h"
#include "apply/units.h"
#include "apply/watch.h"
#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/text.h"
#include "config.h"
#include "gate/clock-step.h"
#include "state/applied.h"
#include "state/disk.h"
#include "state/hold.h"
#include "state/journal.h"
#include "state/ledger-file.h"
#include "state/pause.h"

/* PID 1 drops its connections when it re-executes. */
#define CONNECTION_TRIES 3
/* A file that was away at the start of a minute is found again while cron would still have read it. */
#define SECOND_LOOK (3 * USEC_PER_SEC / 2)

static void pass_done(Pass *pass) {
    FOREACH_ARRAY(change, pass->changes, pass->n_changes)
        buffer_done(&change->encoded);
    free(pass->changes);
    FOREACH_ARRAY(old, pass->found.old, pass->found.n_old)
        stored_job_free(old->stored);
    free(pass->found.old);
    markers_done(&pass->found.markers);
    unit_context_done(&pass->units);
    closep(&pass->unit_directory);
    name_memo_done(&pass->names);
    buffer_done(&pass->last_pass);
}

static int lock_runtime_directory(void) {
    static const char *const directories[] = {JOB_STORE_DIR, RUNTIME_LEDGER_DIR, REQUEST_DIR,
                                              APPLIED_DIR,   MOVES_DIR,          PENDING_DIR};

    (void)mkdir(RUNTIME_DIR, 0755);
    FOREACH_ARRAY(directory, directories, ELEMENTSOF(directories))
        if (mkdir(*directory, 0700) < 0 && errno != EEXIST)
            return log_errno(errno, "Cannot create %s", *directory);

    _cleanup_close_ int fd = open(APPLY_LOCK, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0 || TEMP_FAILURE_RETRY(flock(fd, LOCK_EX)) < 0)
        return log_errno(errno, "Cannot lock %s", APPLY_LOCK);
    return TAKE_FD(fd);
}

static void peek(const char *name, Ledger *ret) {
    (void)ledger_peek(/* root= */ NULL, name, ret);
}

static int tidy_disk(const void *pass) {
    job_list_save(pass);
    job_files_forget(pass);
    return 0;
}

static int decide_and_store(Pass *pass) {
    Situation *found = &pass->found;

    int r = markers_load(&found->markers);
    if (r < 0)
        return r;

    pass->changes = changes_new(found);
    pass->n_changes = pass->host->n_jobs;
    pass->units = unit_context_load(/* root= */ NULL, pass->host);
    pass->clock_step = step_unnoted(found->began);
    r = store_find_old_jobs(pass);
    if (r < 0)
        return r;

    job_list_find_old_jobs(found);
    changes_decide(found, pass->changes);
    drop_in_moves_plan(pass);

    r = store_update(pass);
    if (r >= 0)
        drop_in_moves_make(pass);
    return r;
}

static void tell_systemd(Pass *pass) {
    units_update(pass);
    job_files_rename_on_disk(pass);
    kicks_send(pass);
    /* Unless PID 1 went away meanwhile, each job has been shown the step, or has a note of its own. */
    if (manager_is_connected(pass->manager))
        step_note(pass->found.began);
}

typedef enum Occasion {
    OCCASION_REQUEST,
    OCCASION_START,
    OCCASION_CHANGE,
} Occasion;

typedef enum Outcome {
    OUTCOME_DONE,
    OUTCOME_FAILED,
    OUTCOME_DISCONNECTED,
    OUTCOME_FILES_LATE, /* done for all other files */
} Outcome;

static Outcome run_pass(Manager *manager, const Snapshot *snapshot, Moment began, bool hurried, bool trust_last_pass) {
    _cleanup_(host_freep) Host *host = host_new(/* root= */ NULL, dialect_default(), began.realtime / USEC_PER_SEC);
    _cleanup_(pass_done) Pass pass = {.found = {began, host, snapshot, .peek = peek},
                                      .host = host,
                                      .manager = manager,
                                      .unit_directory = open_directory(GENERATOR_DIR, 0755)};

    last_pass_take(&pass, trust_last_pass);
    host->name_memo = &pass.names;
    host->hurried = hurried;
    pass_check(&pass, host_load_snapshot(host, snapshot));
    pass_check(&pass, snapshot_save(snapshot));
    report_bad_lines(host);
    if (decide_and_store(&pass) < 0)
        return OUTCOME_FAILED;
    applied_note(snapshot);

    if (!manager)
        return OUTCOME_DISCONNECTED;
    tell_systemd(&pass);

    ledger_save_unsaved();
    int r = disk_write(tidy_disk, &pass);
    pass.look_again |= r == -EBUSY || r == -ETIMEDOUT;
    watch_update(&pass);

    if (!manager_is_connected(pass.manager))
        return OUTCOME_DISCONNECTED;
    /* Under SELinux, the service could not remove a flag that an admin's own process has made. */
    if (trust_last_pass)
        last_pass_leave(&pass);
    if (hurried && snapshot_saw(snapshot, COPY_LATE))
        return OUTCOME_FILES_LATE;
    if (hurried && pass.look_soon) {
        (void)signal(SIGTERM, SIG_DFL);
        sleep_usec(SECOND_LOOK);
        watch_poll();
    }
    /* Nothing follows such a pass, and to free all jobs would add a tenth to it. */
    if (trust_last_pass && pass.result >= 0)
        exit(EXIT_SUCCESS);
    return pass.result < 0 ? OUTCOME_FAILED : OUTCOME_DONE;
}

/* A file that does not answer must hold up no edit. So it gets its full time only after a pass for all the others. */
static Outcome run_passes(Occasion occasion) {
    bool hurried = occasion != OCCASION_START, after_edit = occasion == OCCASION_CHANGE;

    for (int tries = 0;;) {
        _cleanup_(manager_freep) Manager *manager = NULL;

        /* PID 1 starts us before it watches the crontabs again, but answers only afterwards. If it is too busy to wait
         * for, a second pass looks for the edits in between. */
        bool unwatched = manager_connect(&manager) >= 0 && TAKE_VALUE(after_edit, false) &&
                         !manager_answers(manager, HURRIED_PATIENCE);

        Moment began = moment_now();
        _cleanup_(snapshot_done) Snapshot snapshot = snapshot_take(
            /* root= */ NULL, dialect_default(), SNAPSHOT_TO_SCHEDULE, hurried ? HURRIED_PATIENCE : SNAPSHOT_PATIENCE);

        /* A newer edit asks us to stop and run again. Once a pass has begun, it is quicker to finish it. */
        (void)signal(SIGTERM, SIG_IGN);
        Outcome outcome = run_pass(manager, &snapshot, began, hurried,
                                   /* trust_last_pass= */ occasion == OCCASION_CHANGE && !unwatched);

        if (outcome == OUTCOME_FILES_LATE) {
            hurried = false;
            (void)signal(SIGTERM, SIG_DFL);
        } else if (outcome == OUTCOME_DISCONNECTED && ++tries < CONNECTION_TRIES)
            sleep_usec(USEC_PER_SEC);
        else if (!unwatched)
            return outcome;
    }
}

static int run(Occasion occasion) {
    bool start = occasion == OCCASION_START;

    /* First of all, since a path unit starts us for as long as these are there. */
    (void)unlink(GENERATOR_DIR "/" RELOADED_FLAG);
    (void)unlink(APPLY_WANTED_FLAG);

    const char *obstacle = geteuid() != 0     ? "Only root can apply crontabs. crontab(1) needs no further step."
                           : sd_booted() <= 0 ? "systemd is not running here."
                                              : NULL;
    if (obstacle) {
        log_error("%s", obstacle);
        return EXIT_FAILURE;
    }
    if (!cron_is_active(NULL)) {
        log_info("crontimer.service is not active. It applies all crontabs when it starts.");
        return EXIT_SUCCESS;
    }

    /* An edit that comes before the snapshot is taken must not end us, or a stream of them would let none through. */
    (void)signal(SIGTERM, SIG_IGN);
    (void)signal(SIGINT, SIG_IGN);
    (void)umask(0022);
    /* crontimer.service must not fail. So unless we get through, the service that is tried again does the work. */
    if (start)
        apply_request();

    _cleanup_close_ int lock = lock_runtime_directory();
    if (lock < 0 || (start && markers_ask_start_all() < 0) || run_passes(occasion) != OUTCOME_DONE)
        return EXIT_FAILURE;

    if (start) {
        (void)unlink(APPLY_WANTED_FLAG);
        if (pause_get(/* root= */ NULL, PAUSE_ALL).by != PAUSER_NONE)
            pause_show_on_cron();
        watch_poll();
    }
    return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    static const char usage[] =
        "Usage: crontimer-apply [--start|--changed|--poll]\nsystemd runs this, and so does: crontimer apply";

    if (argc == 2 && word_in(argv[1], "-h --help --version")) {
        (void)puts(streq(argv[1], "--version") ? "crontimer-apply " PROJECT_VERSION : usage);
        return EXIT_SUCCESS;
    }
    if (argc > 2 || (argc == 2 && !word_in(argv[1], "--start --changed --poll"))) {
        (void)fprintf(stderr, "%s\n", usage);
        return 2;
    }

    log_to_journal_if_stderr_leads_there();
    if (argc == 2 && streq(argv[1], "--poll")) {
        watch_poll();
        return EXIT_SUCCESS;
    }
    return run(argc == 1 ? OCCASION_REQUEST : streq(argv[1], "--start") ? OCCASION_START : OCCASION_CHANGE);
}
