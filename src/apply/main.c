/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "apply/pass.h"
#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/text.h"
#include "config.h"
#include "state/hold.h"
#include "state/journal.h"

/* Holds a byte while a pass runs. If the next one finds it, some timers may have been left stopped. */
#define LOCK_FILE RUNTIME_DIR "/apply.lock"

static void pass_done(Pass *pass) {
    stored_jobs_free(pass->stored, pass->n_stored);
    free(pass->changes);
    free(pass->removed);
    host_free(pass->host);
    manager_free(pass->manager);
}

static int lock_runtime_directory(void) {
    static const char *const directories[] = {JOB_STORE_DIR, RUNTIME_LEDGER_DIR, REQUEST_DIR};

    (void)mkdir(RUNTIME_DIR, 0755);
    FOREACH_ARRAY(directory, directories, ELEMENTSOF(directories))
        if (mkdir(*directory, 0700) < 0 && errno != EEXIST)
            return log_errno(errno, "Cannot create %s", *directory);

    _cleanup_close_ int fd = open(LOCK_FILE, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0 || TEMP_FAILURE_RETRY(flock(fd, LOCK_EX)) < 0)
        return log_errno(errno, "Cannot lock %s", LOCK_FILE);
    return TAKE_FD(fd);
}

static time_t read_handover(void) {
    _cleanup_(buffer_done) Buffer text = {};
    time_t t = 0;

    if (read_file_at(AT_FDCWD, HANDOVER_FILE, sizeof(TimeText), &text) < 0)
        return 0;
    text.data[strcspn(text.data, "\n")] = '\0';
    if (parse_utc(text.data, &t) < 0)
        log_warning("%s holds no time, and is ignored.", HANDOVER_FILE);
    return t;
}

static int run_pass(bool start_all) {
    _cleanup_(pass_done) Pass pass = {};

    int r = manager_connect(&pass.manager);
    if (r < 0)
        return r;

    pass.began = moment_now();
    /* An edit may cause a pass just before crontimer.service's own. Whichever is first does the work of a start. */
    pass.booting = access(BOOT_MARKER, F_OK) >= 0;
    pass.handover = read_handover();
    pass.start_all = start_all || pass.booting || pass.handover != 0;
    pass.host = host_new(/* root= */ NULL, dialect_default(), pass.began.realtime / USEC_PER_SEC);

    /* One failure must not keep the other jobs from being scheduled. */
    int result = host_load(pass.host);
    pass.incomplete = result < 0;
    pass_report_errors(&pass);

    r = pass_update_state(&pass);
    if (!pass.changes)
        return r;
    result = MIN(result, r);

    int (*const steps[])(Pass *) = {pass_update_units, pass_kick_jobs, pass_watch_links};
    FOREACH_ARRAY(step, steps, ELEMENTSOF(steps)) {
        r = (*step)(&pass);
        result = MIN(result, r);
    }
    pass_forget_old_state(&pass);
    if (!pass.incomplete)
        pass_take_census(&pass);

    if (pass.booting)
        (void)unlink(BOOT_MARKER);
    if (pass.handover != 0)
        (void)unlink(HANDOVER_FILE);
    return result;
}

static int run(bool start) {
    /* First of all, since a path unit starts us for as long as it is there. */
    (void)unlink(GENERATOR_DIR "/" RELOADED_FLAG);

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

    /* A newer edit asks us to stop and run again. We finish first, so that no timer is left stopped. */
    (void)signal(SIGTERM, SIG_IGN);
    (void)signal(SIGINT, SIG_IGN);
    (void)umask(0022);

    _cleanup_close_ int lock = lock_runtime_directory();
    if (lock < 0)
        return EXIT_FAILURE;

    bool unfinished = lseek(lock, 0, SEEK_END) > 0;
    (void)!ftruncate(lock, 1);
    int r = run_pass(start || unfinished);
    /* PID 1 drops its connections when it re-executes. */
    if (r == -ECONNRESET || r == -ENOTCONN || r == -ECONNREFUSED || r == -EPIPE) {
        sleep_usec(USEC_PER_SEC);
        r = run_pass(/* start_all= */ true);
    }
    if (r < 0) {
        /* crontimer.service must not fail, so this hands the work to the service that is tried again. */
        if (start)
            (void)mknod(GENERATOR_DIR "/" RELOADED_FLAG, S_IFREG | 0644, 0);
        return EXIT_FAILURE;
    }
    (void)!ftruncate(lock, 0);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    static const char usage[] = "Usage: crontimer-apply [--start]\nsystemd runs this, and so does: crontimer apply";

    if (argc == 2 && word_in(argv[1], "-h --help --version")) {
        (void)puts(streq(argv[1], "--version") ? "crontimer-apply " PROJECT_VERSION : usage);
        return EXIT_SUCCESS;
    }
    if (argc > 2 || (argc == 2 && !streq(argv[1], "--start"))) {
        (void)fprintf(stderr, "%s\n", usage);
        return 2;
    }

    log_to_journal_if_stderr_leads_there();
    return run(/* start= */ argc == 2);
}
