/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <fcntl.h>
#include <glob.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/log.h"
#include "cli/migrate/dropins.h"
#include "cli/migrate/handover.h"
#include "cli/migrate/orphans.h"
#include "crontab/stamp.h"
#include "state/hold.h"
#include "state/ledger-file.h"
#include "state/store.h"
#include "systemd/manager.h"
#include "systemd/unit-text.h"

/* A cron begins with the minute after its start, and makes up nothing. It gets at least this long to start. */
#define ROOM_SECONDS 40
/* How long a minute's jobs may take to pass the gate. */
#define GATE_SECONDS 15

typedef struct Jobs {
    StoredJob **items;
    size_t n;
} Jobs;

static void jobs_done(Jobs *jobs) {
    stored_jobs_free(jobs->items, jobs->n);
}

static bool has_start_pending(const Jobs *jobs, time_t minute) {
    FOREACH_ARRAY(stored, jobs->items, jobs->n) {
        const Job *job = &(*stored)->job;
        _cleanup_(ledger_done) Ledger ledger = {};
        time_t start;

        if (schedule_has_calendar(&job->schedule) && job_next(job, minute - 1, &start) >= 0 && start == minute &&
            (*stored)->arming.since.realtime < minute * USEC_PER_SEC &&
            (ledger_peek(NULL, job->name, &ledger) < 0 || ledger.watermark < minute - job->schedule.delay))
            return true;
    }
    return false;
}

static void wait_for_room(const Jobs *jobs) {
    time_t now = time_now(), minute = now + ROOM_SECONDS - floor_mod(now + ROOM_SECONDS, SEC_PER_MINUTE);

    if (minute > now && has_start_pending(jobs, minute)) {
        log_info("Waiting %lli s for the next minute's jobs to start, so that none falls into the switch.",
                 (long long)(minute - now));
        sleep_usec((minute - now) * USEC_PER_SEC);
    }
    for (int i = 0; i < GATE_SECONDS && time_now() < minute + GATE_SECONDS && has_start_pending(jobs, minute); i++)
        sleep_usec(USEC_PER_SEC);
}

static Jobs load_jobs(void) {
    _cleanup_close_ int store = store_open(/* exclusive= */ false);
    Jobs jobs = {};

    if (store >= 0)
        (void)store_load_all(store, zone_of_host(/* root= */ NULL), &jobs.items, &jobs.n);
    return jobs;
}

static int stop_units(Jobs *jobs) {
    _cleanup_(manager_freep) Manager *manager = NULL;

    int r = manager_connect(&manager);
    if (r >= 0)
        r = manager_stop(manager, MAIN_SERVICE, "");
    /* It finishes its pass, which may bring new jobs and start their timers. */
    if (r >= 0)
        r = manager_stop(manager, "crontimer-apply.service", "");
    if (r >= 0)
        r = manager_wait(manager);

    jobs_done(jobs);
    *jobs = load_jobs();
    FOREACH_ARRAY(stored, jobs->items, jobs->n)
        if (r >= 0) {
            r = manager_stop(manager, (*stored)->job.name, ".timer");
            manager_reset_failed(manager, (*stored)->job.name, ".service");
        }
    return r < 0 ? r : manager_wait(manager);
}

/* A run that still waits for its turn will be skipped, and so is left to anacron. */
static bool is_running(const Job *job) {
    _cleanup_(ledger_done) Ledger ledger = {};

    if (ledger_peek(NULL, job->name, &ledger) >= 0)
        for (size_t i = 0; i < ledger.n_open; i++)
            if (ledger.open[i].started != 0 && ledger.open[i].result == RESULT_NONE)
                return true;
    return false;
}

/* Neither @reboot jobs nor catch-ups are left for the next cron. */
static void mark_work_as_done(const Jobs *jobs) {
    glob_t stamps = {};

    for (const Cron *cron = crons; cron->name; cron++) {
        _cleanup_close_ int fd = open(cron->boot_marker, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    }

    /* systemd-cron's persistent timers go by the times of these. */
    (void)glob("/var/lib/systemd/timers/stamp-cron-*.timer", GLOB_NOSORT, NULL, &stamps);
    FOREACH_ARRAY(path, stamps.gl_pathv, stamps.gl_pathc)
        (void)utimensat(AT_FDCWD, *path, NULL, 0);
    globfree(&stamps);

    /* A run writes its stamp only when it ends. */
    FOREACH_ARRAY(stored, jobs->items, jobs->n)
        if ((*stored)->job.schedule.class == SCHEDULE_PERIODIC && is_running(&(*stored)->job))
            (void)stamp_write(&(*stored)->job, time_now());
}

int hand_back(void) {
    if (sd_booted() > 0) {
        _cleanup_(jobs_done) Jobs jobs = load_jobs();

        if (cron_is_active(NULL))
            wait_for_room(&jobs);
        int r = stop_units(&jobs);
        if (r < 0)
            return r;
        mark_work_as_done(&jobs);
        orphans_release();
        orphans_rehouse(MAIN_SERVICE);
    }

    (void)unlink(HANDOVER_FILE);
    (void)unlink(SWITCH_MARKER);
    dropins_remove_copies();
    return 0;
}
