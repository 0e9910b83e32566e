/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "apply/match.h"
#include "apply/pass.h"
#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/strv.h"
#include "base/text.h"
#include "state/outcome.h"
#include "systemd/plan.h"

bool change_is_rename(const Change *change) {
    return change->before && !streq(change->before->job.name, change->job->name);
}

static Moment moment_at(const Pass *pass, time_t t) {
    usec_t earlier = pass->began.realtime - t * USEC_PER_SEC;

    return (Moment){pass->began.realtime - earlier, pass->began.monotonic - earlier};
}

static bool keeps_schedule(const Pass *pass, const Job *job, const StoredJob *before) {
    return schedule_equal(&job->schedule, &before->job.schedule) && job->zone == before->job.zone &&
           job->options.persistent == before->job.options.persistent &&
           (job->options.zone || streq(before->arming.host_zone, zone_name(pass->host->zone)));
}

/* An edit at the minute's edge must not lose a slot that both the old and the new schedule have. */
static Moment moment_of_rearming(const Pass *pass, const Job *job, const StoredJob *before) {
    time_t now = pass->host->now, start, old_start;

    if (job_previous(job, now, &start) >= 0 && job_previous(&before->job, now, &old_start) >= 0 && start == old_start &&
        now - start < SEC_PER_MINUTE && start * USEC_PER_SEC > before->arming.since.realtime)
        return moment_at(pass, start - 1);
    return pass->began;
}

static void arm(const Pass *pass, Change *change) {
    const StoredJob *before = change->before;
    Arming *arming = &change->arming;

    change->rearmed = pass->handover != 0 || !before || !keeps_schedule(pass, change->job, before);
    if (pass->handover != 0)
        arming->since = moment_at(pass, pass->handover);
    else if (!before)
        arming->since = pass->began;
    else
        arming->since = change->rearmed ? moment_of_rearming(pass, change->job, before) : before->arming.since;

    arming->renewal = plan_renewal(change->job, pass->host->now);
    (void)snprintf(arming->host_zone, sizeof arming->host_zone, "%s", zone_name(pass->host->zone));
}

static void compare(Pass *pass) {
    const Host *host = pass->host;
    _cleanup_free_ StoredJob **matches = match_jobs(host->jobs, host->n_jobs, pass->stored, pass->n_stored);
    _cleanup_(map_done) Map matched = {};

    pass->n_changes = host->n_jobs;
    pass->changes = xcalloc(host->n_jobs, sizeof(Change));
    for (size_t i = 0; i < host->n_jobs; i++) {
        pass->changes[i] = (Change){.job = host->jobs[i], .before = matches[i]};
        arm(pass, &pass->changes[i]);
        if (matches[i])
            *map_slot(&matched, matches[i]->job.name) = matches[i];
    }

    FOREACH_ARRAY(stored, pass->stored, pass->n_stored)
        if (!pass->incomplete && !map_get(&matched, (*stored)->job.name))
            ARRAY_APPEND(pass->removed, pass->n_removed, *stored);
}

/* Closes the runs that a power cut left open. Gives a job that catches up the point to catch up from: where it was
 * last seen, if this is a boot, and otherwise its arming. */
static void prepare_ledger(const Pass *pass, const Change *change) {
    const Job *job = change->job;
    _cleanup_(ledger_file_close) LedgerFile file = LEDGER_FILE_CLOSED;
    _cleanup_(ledger_done) Ledger known = {};

    if (!change->rearmed || !(pass->booting || job->options.persistent))
        return;

    (void)ledger_peek(NULL, job->name, &known);
    bool set_watermark =
        job->options.persistent && schedule_has_slots(&job->schedule) && (!pass->booting || known.watermark == 0);
    if ((!set_watermark && known.n_open == 0) || ledger_file_open(&file, job->name) < 0)
        return;

    ledger_file_begin(&file);
    record_interrupted(&file, job);
    if (set_watermark)
        file.ledger.watermark =
            MAX(file.ledger.watermark, change->arming.since.realtime / USEC_PER_SEC - job->schedule.delay);
    ledger_file_commit(&file, /* durable= */ false);
}

static int store_job(int store, const Change *change) {
    _cleanup_(buffer_done) Buffer encoded = {};

    store_encode(change->job, &change->arming, &encoded);
    if (change->before && encoded.size == change->before->encoded.size &&
        memcmp(encoded.data, change->before->encoded.data, encoded.size) == 0)
        return 0;

    int r = replace_file_at(store, change->job->name, &encoded, 0600, /* durable= */ false);
    return r < 0 ? log_errno(r, "Cannot store %s in %s", change->job->name, JOB_STORE_DIR) : 0;
}

static void note_removed(const Pass *pass) {
    FOREACH_ARRAY(stored, pass->removed, pass->n_removed) {
        const Job *job = &(*stored)->job;
        _cleanup_free_ char *ledger = xasprintf(LEDGER_DIR "/%s", job->name);

        journal_removed(job, map_get(&pass->host->crontabs_by_path, job->source.path));
        /* Its time says when to forget the job, and a rare job's last firing is long ago. */
        (void)utimensat(AT_FDCWD, ledger, NULL, AT_SYMLINK_NOFOLLOW);
    }
}

/* By the directory, so that a file that no longer loads goes too, as when tzdata has dropped its zone. */
static int drop_old_names(const Pass *pass, int store) {
    _cleanup_(strv_freep) char **names = NULL;

    int r = pass->incomplete ? 0 : list_directory(JOB_STORE_DIR, &names);
    if (r < 0)
        return log_errno(r, "Cannot read %s", JOB_STORE_DIR);

    STRV_FOREACH(name, names)
        if (!map_get(&pass->host->jobs_by_name, *name))
            (void)unlinkat(store, *name, 0);
    return 0;
}

int pass_update_state(Pass *pass) {
    _cleanup_close_ int store = store_open(/* exclusive= */ false);
    int result = store < 0 ? store : store_load_all(store, pass->host->zone, &pass->stored, &pass->n_stored);

    if (result < 0)
        return log_errno(result, "Cannot read %s", JOB_STORE_DIR);
    compare(pass);

    /* Only `apply` writes here, so what was read still holds. */
    closep(&store);
    store = store_open_in_turn(/* exclusive= */ true);
    if (store < 0)
        return log_errno(store, "Cannot lock %s", JOB_STORE_DIR);

    result = pass_carry_renames(pass, store);
    if (result < 0) {
        free(TAKE_PTR(pass->changes)); /* the old jobs stay as they are */
        return result;
    }

    note_removed(pass);
    FOREACH_ARRAY(change, pass->changes, pass->n_changes) {
        prepare_ledger(pass, change);
        int stored = change_is_rename(change) ? 0 : store_job(store, change);
        result = MIN(result, stored);
    }
    int r = drop_old_names(pass, store);
    return MIN(result, r);
}
