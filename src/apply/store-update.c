/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "apply/job-files.h"
#include "apply/last-pass.h"
#include "apply/store-update.h"
#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/strv.h"
#include "base/text.h"
#include "state/outcome.h"

/* Only `apply` writes to these, so it needs no lock to read. */
static int find_in(Situation *situation, const char *path, Whereabouts was) {
    _cleanup_close_ int directory = open_directory(path, 0700);
    _cleanup_free_ StoredJob **jobs = NULL;
    size_t n = 0;

    int r = directory < 0 ? directory : store_load_directory(directory, path, situation->host->zone, &jobs, &n);
    if (r < 0)
        return log_errno(r, "Cannot read %s", path);

    FOREACH_ARRAY(stored, jobs, n) {
        struct stat st = {};

        if (was == WAS_AWAY)
            (void)fstatat(directory, (*stored)->job.name, &st, 0);
        ARRAY_APPEND(situation->old, situation->n_old, ((OldJob){*stored, was, st.st_mtime * USEC_PER_SEC}));
    }
    return 0;
}

int store_find_old_jobs(Pass *pass) {
    last_pass_settle(pass);

    int r = pass->continues ? 0 : find_in(&pass->found, JOB_STORE_DIR, WAS_SCHEDULED);
    return r < 0 ? r : find_in(&pass->found, AWAY_DIR, WAS_AWAY);
}

/* Nothing here needs space, so a job can be removed while /run is full. For the same reason the file's time holds when
 * the job left, by the monotonic clock. */
static int move_old_job(const Pass *pass, const OldJob *old) {
    const Job *job = &old->stored->job;
    ShortPath scheduled = path_in(JOB_STORE_DIR, job->name), away = path_in(AWAY_DIR, job->name);
    struct timespec left[2] = {{.tv_nsec = UTIME_OMIT}, {.tv_sec = pass->found.began.monotonic / USEC_PER_SEC}};
    int r = 0;

    if (old->fate == FATE_MATCHED)
        r = rename(away.text, scheduled.text);
    else if (old->was == WAS_SCHEDULED) {
        if (old->fate == FATE_FORGOTTEN || utimensat(AT_FDCWD, scheduled.text, left, 0) < 0 ||
            rename(scheduled.text, away.text) < 0)
            r = unlink(scheduled.text);
    }
    if (r < 0)
        return log_errno(errno, "Cannot move %s in %s", job->name, JOB_STORE_DIR);

    if (old->fate != FATE_MATCHED && old->was != WAS_AWAY && !path_is_among(job->source.path, pass->host->unread) &&
        (old->was == WAS_SCHEDULED || !map_get(&pass->host->jobs_by_name, job->name)))
        journal_removed(job, map_get(&pass->host->crontabs_by_path, job->source.path));
    return 0;
}

static bool is_not_in(const char *name, const void *map) {
    return !map_get(map, name);
}

/* By the directory, so that a file that no longer loads goes too, as when tzdata has dropped its zone. */
static void keep_only(Pass *pass, const char *directory, const Map *these, const Map *those) {
    _cleanup_(strv_freep) char **names = NULL;

    int r = list_directory_matching(directory, is_not_in, these, &names);
    if (r < 0)
        pass_check(pass, log_errno(r, "Cannot read %s", directory));
    STRV_FOREACH(name, names)
        if (!map_get(those, *name))
            (void)unlink(path_in(directory, *name).text);
}

/* Closes the runs that a power cut left open. Gives a job that catches up the point to catch up from: where it was
 * last seen, if this is a boot, and otherwise its arming. */
static void prepare_ledger(const Change *change) {
    const Job *job = change->job;
    _cleanup_(ledger_file_close) LedgerFile file = LEDGER_FILE_CLOSED;
    _cleanup_(ledger_done) Ledger known = {};
    bool first = change->booting && (!change->before || change->before->was == WAS_IN_LAST_BOOT);
    sd_id128_t boot;

    if (!change->rearmed || !(first || job->options.persistent))
        return;

    (void)ledger_peek(NULL, job->name, &known);
    bool set_watermark = job->options.persistent && schedule_has_slots(&job->schedule) &&
                         (!(change->pending.boot || change->redrawn) || known.watermark == 0);
    /* A container that is started again has a new /run, but the same kernel. */
    bool same_kernel = first && sd_id128_get_boot(&boot) >= 0 && sd_id128_equal(boot, known.boot);
    if ((!set_watermark && !same_kernel && known.n_open == 0) || ledger_file_open(&file, job->name) < 0)
        return;

    ledger_file_begin(&file);
    record_interrupted(&file, job);
    if (same_kernel)
        file.ledger.boot = SD_ID128_NULL;
    if (set_watermark)
        file.ledger.watermark =
            MAX(file.ledger.watermark, change->arming.since.realtime / USEC_PER_SEC - job->schedule.delay);
    ledger_file_commit(&file, SAVE_LATER);
}

/* Where there is no room for the new text, the old must not run in its place. */
static int store_job(int store, Change *change) {
    const char *name = change->job->name;

    change->encoded.size = 0;
    store_encode(change->job, &change->arming, &change->encoded);
    if (change->before && change->before->was != WAS_IN_LAST_BOOT &&
        contents_equal(&change->encoded, &change->before->stored->encoded))
        return 0;

    int r = rewrite_file_at(store, name, &change->encoded, 0600);
    if (r == -ENOSPC)
        (void)unlinkat(store, name, 0);
    return r < 0 ? log_errno(r, "Cannot store %s in %s", name, JOB_STORE_DIR) : 0;
}

int store_job_again(Change *change) {
    _cleanup_close_ int store = store_open_in_turn(/* exclusive= */ true);

    return store < 0 ? log_errno(store, "Cannot lock %s", JOB_STORE_DIR) : store_job(store, change);
}

int store_update(Pass *pass) {
    _cleanup_close_ int store = store_open_in_turn(/* exclusive= */ true);
    _cleanup_(map_done) Map away = {};
    bool noted = true;

    if (store < 0)
        return log_errno(store, "Cannot lock %s", JOB_STORE_DIR);

    FOREACH_ARRAY(change, pass->changes, pass->n_changes)
        if (change->pending.due)
            noted &= pass_check(pass, pending_note(change->job->name, &change->pending));

    FOREACH_ARRAY(old, pass->found.old, pass->found.n_old) {
        if (old->fate != FATE_MATCHED || old->was == WAS_AWAY)
            pass_check(pass, move_old_job(pass, old));
        if (old->fate >= FATE_AWAY)
            *map_slot(&away, old->stored->job.name) = old;
    }
    job_files_rename(pass);
    keep_only(pass, AWAY_DIR, &away, &away);
    if (!pass->continues)
        keep_only(pass, JOB_STORE_DIR, &pass->host->jobs_by_name, &pass->host->jobs_by_name);
    keep_only(pass, PENDING_DIR, &pass->host->jobs_by_name, &away);

    FOREACH_ARRAY(change, pass->changes, pass->n_changes) {
        if (change->settled)
            continue;
        prepare_ledger(change);
        /* A timer could only wake a runner that finds no job. The note has a later pass start it. */
        change->stored = pass_check(pass, store_job(store, change));
    }
    if (noted)
        pass_check(pass, markers_use_up(&pass->found.markers, pass->host->unread));
    return 0;
}
