/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/strv.h"
#include "cli/migrate/cron-log.h"
#include "cli/migrate/files.h"
#include "cli/migrate/make-up.h"
#include "ipc/request.h"
#include "state/journal.h"
#include "state/ledger-file.h"
#include "state/pause.h"
#include "systemd/unit-text.h"

#define RUNTIME_UNIT_DIR "/run/systemd/system"
/* Its drop-ins hide those of the same name in /etc/systemd/system. */
#define CONTROL_UNIT_DIR "/run/systemd/system.control"

typedef struct Gap {
    time_t stopped, started;
    int runner;
} Gap;

/* The first slot that we had not started by `after`, if the old cron came too late for it. */
static bool next_lost_slot(const Gap *gap, const Job *job, time_t after, time_t *ret) {
    time_t start;

    if (job_next(job, after, &start) < 0 || start - job->schedule.delay > gap->started)
        return false;
    *ret = start - job->schedule.delay;
    return true;
}

static bool first_lost_slot(const Gap *gap, const Job *job, time_t *ret) {
    _cleanup_(ledger_done) Ledger ledger = {};

    if (!schedule_has_calendar(&job->schedule) || pause_holds_job(job->name))
        return false;
    /* A delayed start may belong to a slot that the old cron served before we took over. */
    (void)ledger_peek(NULL, job->name, &ledger);
    return next_lost_slot(gap, job, MAX(gap->stopped, ledger.watermark + job->schedule.delay), ret);
}

/* With a random delay of its own, or as a catch-up. A loss is better than a double. */
static bool may_still_run(const Cron *cron, const Job *job) {
    return (cron->kind != CRON_DEBIAN && env_get(job->variables, "RANDOM_DELAY")) ||
           (cron->kind == CRON_SYSTEMD && (job->options.persistent || *job->schedule_text == '@'));
}

/* They were written for the job, and would confine its runner. Returns the paths of the masks. */
static char **mask_drop_ins(const Job *job, const char *directory) {
    _cleanup_(unit_drop_ins_done) UnitDropIns found = drop_ins_find(/* index= */ NULL, job->name, "service");
    char **masks = NULL;

    FOREACH_ARRAY(drop_in, found.items, found.n) {
        _cleanup_free_ char *path = text_join(directory, "/", path_filename(drop_in->path), NULL);

        if (drop_in->type_wide || drop_in->dependency)
            continue;
        (void)mkdir(CONTROL_UNIT_DIR, 0755);
        (void)mkdir(directory, 0755);
        if (symlink("/dev/null", path) >= 0)
            strv_consume(&masks, TAKE_PTR(path));
    }
    return masks;
}

/* The job's service went with the package. It is back for just as long as PID 1 needs to start it. */
static int request_slot(const Gap *gap, const Job *job, time_t slot) {
    _cleanup_free_ char *path = xasprintf(RUNTIME_UNIT_DIR "/%s.service", job->name);
    _cleanup_(manager_freep) Manager *manager = NULL;
    _cleanup_(buffer_done) Buffer text = {};
    _cleanup_free_ char *mask_directory = xasprintf(CONTROL_UNIT_DIR "/%s.service.d", job->name);
    _cleanup_free_ char *runner = unit_of_runner(job->name);
    RunRequest request = {.trigger = TRIGGER_REPEAT, .slot = slot};

    int r = manager_connect(&manager);
    if (r < 0)
        return r;
    /* A source install keeps its units, so a job with settings still has its runner. */
    if (!streq(runner, job->name))
        return request_run(manager, job->name, request);

    _cleanup_(strv_freep) char **masks = mask_drop_ins(job, mask_directory);
    unit_service_text(job, &text);
    buffer_printf(&text,
                  "[Unit]\nCollectMode=inactive-or-failed\n"
                  "[Service]\nExecStart=\nExecStart=@/proc/%i/fd/%i crontimer-run --like-cron %%N\n",
                  getpid(), gap->runner);

    r = write_setting(RUNTIME_UNIT_DIR, path_filename(path), text.data);
    if (r >= 0)
        r = request_run(manager, job->name, request);
    (void)unlink(path);
    STRV_FOREACH(mask, masks)
        (void)unlink(*mask);
    (void)rmdir(mask_directory);
    return r;
}

static bool more_replies_follow(int replies) {
    _cleanup_(frame_done) Frame frame = {};

    return frame_receive(replies, REPLY_SIZE_MAX, NEVER, &frame) >= 0 && frame.type != REPLY_END;
}

/* A run lasts only while someone listens to it. */
static void repeat_slots(const Gap *gap, const Job *job, time_t slot) {
    do {
        _cleanup_close_ int replies = request_slot(gap, job, slot);

        if (replies < 0)
            return;
        while (more_replies_follow(replies))
            ;
    } while (next_lost_slot(gap, job, slot + job->schedule.delay, &slot));
}

static bool repeat_in_background(const Gap *gap, const Job *job, time_t slot) {
    _cleanup_free_ char *stored = xasprintf(JOB_STORE_DIR "/%s", job->name);
    int status;

    if (gap->runner < 0 || access(stored, F_OK) < 0)
        return false;

    pid_t pid = fork();
    if (pid == 0) {
        if (daemon(/* nochdir= */ false, /* noclose= */ false) < 0)
            _exit(EXIT_FAILURE);
        log_set_sink(log_to_journal);
        repeat_slots(gap, job, slot);
        _exit(EXIT_SUCCESS);
    }
    return pid > 0 && TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) >= 0 && status == 0;
}

static bool find_gap(const Cron *cron, Gap *gap) {
    _cleanup_(manager_freep) Manager *manager = NULL;
    usec_t last_start;

    gap->stopped = cron_log_stop_of(MAIN_SERVICE);
    if (gap->stopped == 0 || manager_connect(&manager) < 0 ||
        manager_get_number(manager, cron->unit, "", UNIT_INTERFACE, "ActiveEnterTimestamp", &last_start) < 0)
        return false;

    /* The package manager may have restarted it since, and the journal may lack a start that was just made. */
    gap->started = cron_log_first_start(cron->unit, gap->stopped) ?: last_start / USEC_PER_SEC;
    return true;
}

void make_up_gap(const Cron *cron, const Comparison *comparison, int runner) {
    Gap gap = {.runner = runner};
    time_t slot;

    if (!find_gap(cron, &gap))
        return;

    FOREACH_ARRAY(entry, comparison->entries, comparison->n_entries) {
        const Job *job = entry->job;

        if (!job || entry->fate == FATE_STARTS || !first_lost_slot(&gap, job, &slot))
            continue;

        const char *fate = may_still_run(cron, job)                ? "It may not have run."
                           : repeat_in_background(&gap, job, slot) ? "It runs now, with its output in the journal only."
                                                                   : "It did not run.";
        log_warning("%s:%u was due at %s, before %s had started. %s", entry->path, entry->line,
                    zone_format(comparison->host->zone, slot).text, cron->name, fate);
    }
}
