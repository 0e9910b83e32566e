/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "apply/watch.h"
#include "base/alloc.h"
#include "base/paths.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/stamp.h"
#include "state/applied.h"

#define MAIN_WATCH "crontimer-watch.path"
#define CRONTAB_WATCH "crontimer-watch-crontabs.path"
#define POLL_TIMER "crontimer-poll.timer"
#define RETRY_TIMER "crontimer-retry.timer"

void watch_poll(void) {
    _cleanup_(snapshot_done) Snapshot snapshot =
        snapshot_take(/* root= */ NULL, dialect_default(), SNAPSHOT_TO_SCHEDULE, HURRIED_PATIENCE);

    if (!snapshot_is_saved(&snapshot))
        apply_request();
}

static bool is_active(Pass *pass, const char *unit) {
    _cleanup_free_ char *state = NULL;

    return manager_is_loaded(pass->manager, unit, "") &&
           pass_check(pass, manager_get_active_state(pass->manager, unit, "", &state)) && streq(state, "active");
}

/* Returns whether the path unit is running. */
static bool watch_crontabs(Pass *pass) {
    bool active = is_active(pass, CRONTAB_WATCH), may_hang = false, replaced = false;

    STRV_FOREACH(path, WORDS(SYSTEM_CRONTAB, ANACRONTAB, SYSTEM_CRONTAB_DIR, STAMP_DIR,
                             dialect_spool_directory(pass->host->dialect))) {
        const SnapshotFile *file = snapshot_get(pass->found.snapshot, *path);

        may_hang |= file->copy.facts.remote || file->seen.state == COPY_LATE;
        replaced |= file->replaced && file->copy.kind == COPY_OF_DIRECTORY;
    }

    /* After a swap or a mount, it would go on watching the directory that was there before. */
    if (active && (may_hang || replaced)) {
        pass_check(pass, manager_stop(pass->manager, CRONTAB_WATCH, ""));
        pass_check(pass, manager_wait_for(pass->manager, JOB_PATIENCE));
        active = false;
    }
    if (active || may_hang)
        return active;

    /* Its dependencies would mount what the admin has unmounted. */
    pass_check(pass, manager_start_alone(pass->manager, CRONTAB_WATCH));
    pass_check(pass, manager_wait_for(pass->manager, JOB_PATIENCE));
    if (!manager_job_succeeded(pass->manager, CRONTAB_WATCH, ""))
        return false;
    watch_poll(); /* for edits since the snapshot */
    return true;
}

static bool may_change_unseen(const Snapshot *snapshot) {
    FOREACH_ARRAY(file, snapshot->files, snapshot->n_files)
        if (((*file)->seen.indirect || (*file)->seen.remote || !copy_state_is_known((*file)->seen.state)) &&
            !streq((*file)->copy.path, NAME_HOLDERS_FILE))
            return true;
    return false;
}

void watch_update(Pass *pass) {
    /* If the admin has stopped the watch, edits wait for `crontimer apply`. */
    bool poll = is_active(pass, MAIN_WATCH) && (!watch_crontabs(pass) || may_change_unseen(pass->found.snapshot));

    if (poll != is_active(pass, POLL_TIMER))
        pass_check(pass, (poll ? manager_start : manager_stop)(pass->manager, POLL_TIMER, ""));

    /* A line that has gone for a moment must be found again before that moment is over. */
    FOREACH_ARRAY(old, pass->found.old, pass->found.n_old) {
        pass->look_soon |= poll && old->fate == FATE_AWAY && old->was == WAS_SCHEDULED;
        pass->look_again |= pass->look_soon || old->fate == FATE_LINGERING;
    }
    if (pass->look_again || pass->host->clock_in_doubt)
        pass_check(pass, manager_start(pass->manager, RETRY_TIMER, ""));
    pass_check(pass, manager_wait_for(pass->manager, JOB_PATIENCE));
}
