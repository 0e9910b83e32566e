/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "cli/migrate/cron-log.h"
#include "cli/migrate/files.h"
#include "cli/migrate/handover.h"
#include "cli/migrate/orphans.h"
#include "crontab/stamp.h"
#include "state/hold.h"
#include "state/ledger-file.h"
#include "state/pause.h"
#include "systemd/manager.h"

/* A cron that was stopped longer before the switch began was stopped on purpose, and its slots are not made up. */
#define STOP_BEFORE_SWITCH_MAX (5 * SEC_PER_MINUTE)
/* More than it takes to stop a daemon. */
#define STOP_SECONDS 3

/* A daemon is stopped between two minutes' starts, so that there is no doubt about the last. */
static int stop_cron(const Cron *cron, time_t *ret_stopped) {
    _cleanup_(manager_freep) Manager *manager = NULL;

    int r = manager_connect(&manager);
    if (r < 0)
        return r;

    time_t second = floor_mod(time_now() + STOP_SECONDS, SEC_PER_MINUTE);
    if (cron->latest < SEC_PER_MINUTE && second < cron->latest + STOP_SECONDS) {
        log_info("Waiting for %s to start this minute's jobs.", cron->name);
        sleep_usec((cron->latest + STOP_SECONDS - second) * USEC_PER_SEC);
    }

    r = cron->watcher ? manager_stop(manager, cron->watcher, "") : 0;
    if (r >= 0)
        r = manager_stop(manager, cron->unit, "");
    if (r >= 0)
        r = manager_wait(manager);
    *ret_stopped = time_now();
    /* For the journal to catch up. */
    sleep_usec(USEC_PER_SEC);
    return r;
}

/* When the package manager, or an earlier try, stopped the cron for this switch; or 0. */
static time_t find_earlier_stop(const Cron *cron) {
    time_t stopped = 0, now = time_now();
    struct stat marker;

    if (cron_log_last_cron(&stopped) != cron || stopped > now)
        return 0;

    /* Stopping anacron waits for its jobs, which can hold up the switch for long. */
    time_t began = stat(SWITCH_MARKER, &marker) >= 0 ? marker.st_mtime : now;
    return began - MAX(stopped, cron_log_stop_of("anacron.service")) <= STOP_BEFORE_SWITCH_MAX ? stopped : 0;
}

/* A random delay puts our start after the handover for a slot that the old cron has served. */
static void use_up_slots(const Job *job, time_t served) {
    _cleanup_(ledger_file_close) LedgerFile file = LEDGER_FILE_CLOSED;

    (void)mkdir(RUNTIME_LEDGER_DIR, 0700);
    if (ledger_file_open(&file, job->name) < 0)
        return;
    ledger_file_begin(&file);
    file.ledger.watermark = MAX(file.ledger.watermark, served);
    ledger_file_commit(&file, SAVE_NOW);
}

/* anacron locks the stamp of each job that it is running or waiting to run, and outlives the cron that started it. */
static bool stamp_is_locked(const Job *job) {
    _cleanup_free_ char *path = xasprintf(STAMP_DIR "/%s", job->label);
    _cleanup_close_ int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};

    return fd >= 0 && fcntl(fd, F_OFD_GETLK, &lock) >= 0 && lock.l_type != F_UNLCK;
}

/* systemd-cron runs an anacrontab job on Mondays, on the first of a month or year, or each so many days of a month. */
static time_t last_run_by_systemd_cron(const Job *job, time_t now) {
    const Schedule *schedule = &job->schedule;
    int64_t today = job_day(job, now);
    Date date = date_from_days(today);
    int64_t day = schedule->period_months == 12 ? days_from_date(date.year, 1, 1)
                  : schedule->period_days == 7  ? today - (date.weekday + 6) % 7
                                                : today - (date.day - 1) % (schedule->period_days ?: 31);

    return zone_instant(job->zone, day * SEC_PER_DAY);
}

/* Without a fresh stamp, a job whose work has just been done would be due at once. */
static int bring_stamp_up_to_date(const Entry *entry, time_t served) {
    time_t ran = served;

    if (entry->stand_in)
        (void)job_previous(entry->stand_in, served, &ran);
    else if (entry->needs_stamp)
        ran = last_run_by_systemd_cron(entry->job, served);
    else if (!stamp_is_locked(entry->job))
        return 0;

    int r = stamp_write(entry->job, ran);
    return r < 0 ? log_errno(r, "Cannot write %s/%s", STAMP_DIR, entry->job->label) : 0;
}

static int hand_over(const Comparison *comparison) {
    const Cron *cron = comparison->predecessor.cron;
    time_t stopped = 0;
    int r = 0;

    /* One that runs on after its removal does so by the admin's policy for services. */
    if (cron_installed(/* root= */ NULL) == cron && cron_is_running(cron))
        r = stop_cron(cron, &stopped);
    else if (sd_booted() > 0)
        stopped = find_earlier_stop(cron);
    if (r < 0 || cron_is_active(NULL))
        return r;

    time_t served = stopped != 0 ? last_instant_served(cron, stopped, cron_log_last_start(cron)) : time_now();
    if (stopped != 0) {
        _cleanup_free_ char *line = xasprintf("%s\n", format_utc(served).text);

        printf("%s started the jobs up to %s; crontimer starts all later ones.\n", cron->name,
               zone_format(comparison->host->zone, served).text);
        r = write_setting(RUNTIME_DIR, path_filename(HANDOVER_FILE), line);
    }

    FOREACH_ARRAY(entry, comparison->entries, comparison->n_entries) {
        if (!entry->job)
            continue;
        if (entry->job->schedule.class == SCHEDULE_PERIODIC) {
            int stamped = bring_stamp_up_to_date(entry, served);
            r = MIN(r, stamped);
        } else if (stopped != 0 && entry->job->schedule.delay > 0)
            use_up_slots(entry->job, served);
    }
    return r;
}

static int succeed(const Comparison *comparison) {
    const Predecessor *old = &comparison->predecessor;
    _cleanup_free_ char *packages = xasprintf("%s\n%s", old->cron->name, old->anacron ? "anacron\n" : "");

    int r = write_setting(STATE_DIR, path_filename(REPLACED_FILE), packages);
    FOREACH_ARRAY(entry, comparison->entries, comparison->n_entries)
        if (r >= 0 && entry->fate == FATE_STARTS)
            r = pause_set(entry->job->name);
    if (r < 0)
        return r;

    if (old->cron->kind == CRON_SYSTEMD && !cron_installed(/* root= */ NULL))
        orphans_adopt();
    return hand_over(comparison);
}

int take_over(const Comparison *comparison) {
    /* A source install may have seen a boot, whose @reboot jobs were the old cron's. */
    (void)unlink(BOOT_MARKER);
    (void)mkdir(STATE_DIR, 0755);

    int r = comparison ? succeed(comparison) : 0;
    orphans_rehouse("cron.service");
    orphans_rehouse("crond.service");
    orphans_rehouse("cronie.service");
    return r;
}
