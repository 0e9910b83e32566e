/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "apply/units.h"
#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/names.h"
#include "ipc/request.h"
#include "systemd/unit-text.h"

#define UNIT_SIZE_MAX (1U << 20)
/* PID 1 looks at this directory's time to tell whether its list of unit files is stale, but not at the generators'. */
#define WATCHED_UNIT_DIR "/run/systemd/system"

typedef enum Kind {
    KIND_SERVICE,
    KIND_TIMER,
    N_KINDS,
} Kind;

static const char *const suffixes[N_KINDS] = {".service", ".timer"};

/* A job whose units need something done. */
typedef struct Swap {
    Change *change;
    Buffer text[N_KINDS]; /* empty for no file */
    bool existed[N_KINDS], differs[N_KINDS];
    bool restart; /* the timer, if it is running */
    bool started;
} Swap;

typedef struct Update {
    Pass *pass;
    int directory;
    Swap *swaps;
    size_t n_swaps;
    char **obsolete; /* names */
    size_t n_obsolete;
    bool names_changed;
} Update;

static void swap_done(Swap *swap) {
    FOREACH_ARRAY(text, swap->text, N_KINDS)
        buffer_done(text);
}

static void update_done(Update *update) {
    FOREACH_ARRAY(swap, update->swaps, update->n_swaps)
        swap_done(swap);
    FOREACH_ARRAY(name, update->obsolete, update->n_obsolete)
        free(*name);
    free(update->swaps);
    free(update->obsolete);
    closep(&update->directory);
}

/* PID 1 looks for a timer's next time after its last firing, or else its start. If the clock is set back behind that
 * while the service runs, or before any firing, the timer sleeps until the clock has made up the step. */
static bool timer_is_ahead(Pass *pass, const Job *job) {
    usec_t base = 0;

    if (pass->clock_step == 0 || job->schedule.class == SCHEDULE_AFTER_RUN ||
        !manager_is_loaded(pass->manager, job->name, ".timer"))
        return false;

    int r = manager_get_number(pass->manager, job->name, ".timer", TIMER_INTERFACE, "LastTriggerUSec", &base);
    if (r >= 0 && base == 0)
        r = manager_get_number(pass->manager, job->name, ".timer", UNIT_INTERFACE, "InactiveExitTimestamp", &base);
    return pass_check(pass, r) && base > moment_now().realtime;
}

static void plan_swap(Update *update, Change *change) {
    Pass *pass = update->pass;
    const char *name = change->job->name;
    Swap swap = {.change = change};

    unit_service_text(change->job, &swap.text[KIND_SERVICE]);
    bool has_timer = unit_timer_text(change->job, pass->host->zone, pass->host->now, &swap.text[KIND_TIMER]);

    for (Kind kind = 0; kind < N_KINDS; kind++) {
        _cleanup_(buffer_done) Buffer file = {}, present = {};

        buffer_puts(&file, name);
        buffer_puts(&file, suffixes[kind]);
        swap.existed[kind] = read_file_at(update->directory, file.data, UNIT_SIZE_MAX, &present) != -ENOENT;
        swap.differs[kind] = !streq_ptr(present.data, swap.text[kind].data);
    }

    /* A reload may have written the files already, but it starts no timer. */
    swap.restart = swap.differs[KIND_SERVICE] || swap.differs[KIND_TIMER] || (change->rearmed && !change->pending.due);
    if (!swap.restart && has_timer && timer_is_ahead(pass, change->job)) {
        swap.restart = true;
        if (!change->pending.due)
            change->pending.since = pass->host->now;
    }

    if (swap.restart || change->pending.due)
        ARRAY_APPEND(update->swaps, update->n_swaps, swap);
    else
        swap_done(&swap);
}

static void add_obsolete(Update *update, Map *seen, const char *name) {
    if (map_get(&update->pass->host->jobs_by_name, name) || map_get(seen, name))
        return;
    *map_slot(seen, name) = update;
    ARRAY_APPEND(update->obsolete, update->n_obsolete, xstrdup(name));
}

/* The store knows the timers whose files a reload has taken, and the directory those that a reload has added. */
static void plan_removals(Update *update) {
    const Pass *pass = update->pass;
    _cleanup_(strv_freep) char **files = NULL;
    _cleanup_(map_done) Map seen = {};

    FOREACH_ARRAY(old, pass->found.old, pass->found.n_old)
        if (old->fate == FATE_LINGERING)
            *map_slot(&seen, old->stored->job.name) = update;
        else if (old->was == WAS_SCHEDULED ||
                 (old->was == WAS_AWAY && old->stored->job.schedule.class == SCHEDULE_AFTER_RUN))
            add_obsolete(update, &seen, old->stored->job.name);

    int r = list_directory(GENERATOR_DIR, &files);
    if (r < 0)
        pass_check(update->pass, log_errno(r, "Cannot read %s", GENERATOR_DIR));
    STRV_FOREACH(file, files) {
        const char *suffix = endswith(*file, suffixes[KIND_SERVICE]);
        _cleanup_free_ char *name = suffix ? xstrndup(*file, (size_t)(suffix - *file)) : NULL;
        _cleanup_(buffer_done) Buffer text = {};

        if (name && job_name_is_valid(name) && !map_get(&pass->host->jobs_by_name, name) &&
            read_file_at(update->directory, *file, UNIT_SIZE_MAX, &text) >= 0 && startswith(text.data, UNIT_HEADER))
            add_obsolete(update, &seen, name);
    }
}

static void stop_timers(Update *update) {
    Manager *manager = update->pass->manager;
    size_t n = TAKE_VALUE(update->n_obsolete, 0);

    FOREACH_ARRAY(name, update->obsolete, n) {
        int r = manager_is_loaded(manager, *name, ".timer") ? manager_stop(manager, *name, ".timer") : 0;

        /* The files of a timer that is not stopped stay, so that the next pass finds it. */
        if (r != MANAGER_MASKED && !pass_check(update->pass, r))
            free(*name);
        else
            update->obsolete[update->n_obsolete++] = *name;
    }

    FOREACH_ARRAY(swap, update->swaps, update->n_swaps) {
        Change *change = swap->change;
        const char *name = change->job->name;
        _cleanup_free_ char *state = NULL;

        if (!swap->restart || !manager_is_loaded(manager, name, ".timer"))
            continue;

        /* A timer that the admin has stopped stays so. */
        pass_check(update->pass, manager_get_active_state(manager, name, ".timer", &state));
        if (streq_ptr(state, "inactive"))
            continue;
        if (swap->text[KIND_TIMER].data && !TAKE_VALUE(change->pending.due, true))
            pass_check(update->pass, pending_note(name, &change->pending));

        int r = manager_stop(manager, name, ".timer");
        pass_check(update->pass, r == MANAGER_MASKED ? 0 : r);
        if (streq_ptr(state, "failed"))
            manager_reset_failed(manager, name, ".timer");
    }
    pass_check(update->pass, manager_wait_for(manager, JOB_PATIENCE));
}

static void put_file(Update *update, const char *name, Kind kind, const Buffer *text) {
    _cleanup_free_ char *file = xasprintf("%s%s", name, suffixes[kind]);
    int r = 0;

    if (text && text->data)
        r = rewrite_file_at(update->directory, file, text, 0644);
    else if (unlinkat(update->directory, file, 0) < 0 && errno != ENOENT)
        r = -errno;

    /* A reload has replaced the directory. It wrote the files itself, and has us run again. */
    if (r < 0 && r != -ENOENT)
        pass_check(update->pass, log_errno(r, "Cannot update %s/%s", GENERATOR_DIR, file));
}

static void write_files(Update *update) {
    FOREACH_ARRAY(name, update->obsolete, update->n_obsolete)
        for (Kind kind = 0; kind < N_KINDS; kind++) {
            put_file(update, *name, kind, /* text= */ NULL);
            manager_reset_failed(update->pass->manager, *name, suffixes[kind]);
            update->names_changed = true;
        }

    FOREACH_ARRAY(swap, update->swaps, update->n_swaps)
        for (Kind kind = 0; kind < N_KINDS; kind++)
            if (swap->differs[kind]) {
                put_file(update, swap->change->job->name, kind, &swap->text[kind]);
                update->names_changed |= !swap->existed[kind] || !swap->text[kind].data;
            }

    if (update->names_changed) {
        /* The file system's own clock is too coarse to tell two quick edits apart. */
        struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}};

        (void)clock_gettime(CLOCK_REALTIME, &times[1]);
        if (utimensat(AT_FDCWD, WATCHED_UNIT_DIR, times, 0) < 0)
            pass_check(update->pass, log_errno(errno, "Cannot touch %s", WATCHED_UNIT_DIR));
    }
}

/* A unit stays loaded while it runs, has failed, or is named by another, such as an admin's drop-in. */
static bool needs_reload(const Update *update) {
    FOREACH_ARRAY(swap, update->swaps, update->n_swaps)
        for (Kind kind = 0; kind < N_KINDS; kind++)
            if (swap->differs[kind] && swap->existed[kind] &&
                manager_is_loaded(update->pass->manager, swap->change->job->name, suffixes[kind]))
                return true;
    return false;
}

static void start_timers(Update *update) {
    Manager *manager = update->pass->manager;

    FOREACH_ARRAY(swap, update->swaps, update->n_swaps) {
        Change *change = swap->change;

        /* A failure under this name was another job's. */
        if (change_is_rename(change))
            manager_reset_failed(manager, change->job->name, ".service");
        /* A runner that holds the service knows only the old schedule. */
        if (change->before && change->rearmed)
            manager_signal_main(manager, change->job->name, REQUEST_SIGNAL);

        if (!change->pending.due || !change->stored || !swap->text[KIND_TIMER].data)
            continue;

        int r = manager_start(manager, change->job->name, ".timer");
        if (r == MANAGER_MASKED) {
            change->pending.due = false;
            pending_clear(change->job->name);
        } else
            swap->started = pass_check(update->pass, r);
    }
    pass_check(update->pass, manager_wait_for(manager, JOB_PATIENCE));

    FOREACH_ARRAY(swap, update->swaps, update->n_swaps)
        swap->change->timer_ready =
            !swap->text[KIND_TIMER].data ||
            (swap->started && manager_job_succeeded(manager, swap->change->job->name, ".timer"));
}

void units_update(Pass *pass) {
    _cleanup_(update_done) Update update = {.pass = pass, .directory = open_directory(GENERATOR_DIR, 0755)};

    if (update.directory < 0) {
        pass_check(pass, log_errno(update.directory, "Cannot open %s", GENERATOR_DIR));
        return;
    }

    FOREACH_ARRAY(change, pass->changes, pass->n_changes)
        plan_swap(&update, change);
    plan_removals(&update);

    stop_timers(&update);
    write_files(&update);
    if (needs_reload(&update)) {
        log_info("Reloading systemd, since it holds on to a unit that has changed.");
        pass_check(pass, manager_reload(pass->manager));
    }
    start_timers(&update);
}
