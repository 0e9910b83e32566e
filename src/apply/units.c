/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "apply/bulk-start.h"
#include "apply/units.h"
#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/names.h"
#include "ipc/request.h"
#include "selinux/kernel.h"
#include "systemd/start-socket.h"
#include "systemd/unit-text.h"

#define UNIT_SIZE_MAX (1U << 20)

/* A job whose units need something done. */
typedef struct Swap {
    Change *change;
    JobUnits units;
    bool existed[N_UNIT_KINDS], differs[N_UNIT_KINDS];
    bool had_settings;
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
    bool some_had_settings;
    bool has_selinux;
} Update;

static void update_done(Update *update) {
    FOREACH_ARRAY(swap, update->swaps, update->n_swaps)
        job_units_done(&swap->units);
    FOREACH_ARRAY(name, update->obsolete, update->n_obsolete)
        free(*name);
    free(update->swaps);
    free(update->obsolete);
    closep(&update->directory);
}

/* As of the last pass, whatever a reload has written since. */
static bool had_settings(const Update *update, const char *name) {
    _cleanup_free_ char *path = update->some_had_settings ? start_socket_path(name) : NULL;

    return path && faccessat(AT_FDCWD, path, F_OK, AT_SYMLINK_NOFOLLOW) >= 0;
}

/* Whether the unit had a file that PID 1 may have loaded, and is not the same now. */
static bool changes_loadable(const Swap *swap, UnitKind kind) {
    return swap->existed[kind] && (swap->differs[kind] || (kind == UNIT_SERVICE && swap->differs[UNIT_DROP_IN]));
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

static void compare_file(const Update *update, Swap *swap, UnitKind kind) {
    const Change *change = swap->change;
    _cleanup_free_ char *file = unit_file_of(change->job->name, kind);
    _cleanup_(buffer_done) Buffer present = {};

    swap->existed[kind] = read_file_at(update->directory, file, UNIT_SIZE_MAX, &present) != -ENOENT;
    swap->differs[kind] = !placement_aside_equal(present.data, swap->units.text[kind].data);
    swap->differs[kind] |= change->drop_ins_changed;
    swap->restart |= swap->differs[kind];
}

static void plan_swap(Update *update, Change *change) {
    Pass *pass = update->pass;
    Swap swap = {change, job_units_begin(change->job, &pass->units)};
    bool has_timer = swap.units.text[UNIT_TIMER].data;

    change->plain = !swap.units.has_settings;
    swap.had_settings = had_settings(update, change->job->name);
    /* The service of a plain job follows from the stored job alone, and is written before the timer. */
    bool same_service = has_timer && !swap.had_settings && !swap.units.has_settings && !change->pending.due &&
                        change->before && contents_equal(&change->encoded, &change->before->stored->encoded);

    compare_file(update, &swap, UNIT_TIMER);
    if (!same_service || swap.restart) {
        job_units_finish(&swap.units, change->job, &pass->units);
        compare_file(update, &swap, UNIT_SERVICE);
        compare_file(update, &swap, UNIT_DROP_IN);
        if (swap.units.has_settings || swap.had_settings)
            compare_file(update, &swap, UNIT_RUNNER_DROP_IN);
    }

    /* A reload may have written the files already, but it starts no timer. And a timer that it gives another service
     * while the first is running waits for good for the second to end. */
    swap.restart |= (change->rearmed && !change->pending.due) || swap.had_settings != swap.units.has_settings;
    if (!swap.restart && has_timer && timer_is_ahead(pass, change->job)) {
        swap.restart = true;
        if (!change->pending.due)
            change->pending.since = pass->host->now;
    }

    if (swap.restart || change->pending.due)
        ARRAY_APPEND(update->swaps, update->n_swaps, swap);
    else
        job_units_done(&swap.units);
}

static void add_obsolete(Update *update, Map *seen, const char *name) {
    if (map_get(&update->pass->host->jobs_by_name, name) || map_get(seen, name))
        return;
    *map_slot(seen, name) = update;
    ARRAY_APPEND(update->obsolete, update->n_obsolete, xstrdup(name));
}

static bool is_service_of_no_job(const char *file, const void *jobs_by_name) {
    const char *suffix = endswith(file, unit_suffixes[UNIT_SERVICE]);
    _cleanup_free_ char *name = suffix ? xstrndup(file, (size_t)(suffix - file)) : NULL;

    return name && !map_get(jobs_by_name, name) && job_name_is_valid(name);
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

    if (pass->continues)
        return;

    int r = list_directory_matching(GENERATOR_DIR, is_service_of_no_job, &pass->host->jobs_by_name, &files);
    if (r < 0)
        pass_check(update->pass, log_errno(r, "Cannot read %s", GENERATOR_DIR));
    STRV_FOREACH(file, files) {
        _cleanup_free_ char *name = xstrndup(*file, strlen(*file) - strlen(unit_suffixes[UNIT_SERVICE]));
        _cleanup_(buffer_done) Buffer text = {};

        if (read_file_at(update->directory, *file, UNIT_SIZE_MAX, &text) >= 0 && startswith(text.data, UNIT_HEADER))
            add_obsolete(update, &seen, name);
    }
}

static bool has_timer_of(const Map *units, const char *name) {
    _cleanup_free_ char *timer = text_join(name, unit_suffixes[UNIT_TIMER], NULL);

    return map_get(units, timer);
}

static void stop_timers(Update *update) {
    Manager *manager = update->pass->manager;
    size_t n = TAKE_VALUE(update->n_obsolete, 0);
    _cleanup_(map_done) Map loaded = {};
    /* Where most jobs are new, one list is quicker than a question for each. */
    bool listed = update->n_swaps >= MAX(BULK_START_MIN, update->pass->n_changes / 2) &&
                  manager_list_units(manager, /* state= */ NULL, JOB_NAME_PREFIX "*.timer", &loaded) >= 0;

    FOREACH_ARRAY(name, update->obsolete, n) {
        int r = manager_is_loaded(manager, *name, ".timer") ? manager_stop(manager, *name, ".timer") : 0;

        /* The files of a timer that is not stopped stay, so that the next pass finds it. */
        if (!pass_check(update->pass, r))
            free(*name);
        else
            update->obsolete[update->n_obsolete++] = *name;
    }

    FOREACH_ARRAY(swap, update->swaps, update->n_swaps) {
        Change *change = swap->change;
        const char *name = change->job->name;
        _cleanup_free_ char *state = NULL;

        if (!swap->restart || (listed && !has_timer_of(&loaded, name)) || !manager_is_loaded(manager, name, ".timer"))
            continue;

        /* A timer that the admin has stopped stays so. */
        pass_check(update->pass, manager_get_active_state(manager, name, ".timer", &state));
        if (streq_ptr(state, "inactive"))
            continue;
        if (swap->units.text[UNIT_TIMER].data && !TAKE_VALUE(change->pending.due, true))
            pass_check(update->pass, pending_note(name, &change->pending));

        pass_check(update->pass, manager_stop(manager, name, ".timer"));
        if (streq_ptr(state, "failed"))
            manager_reset_failed(manager, name, ".timer");
    }
    pass_check(update->pass, manager_wait_for(manager, JOB_PATIENCE));
}

/* An admin's own process does not get the label from the policy, and our service could not touch such a unit. */
static void label_like_generated(const char *file) {
    _cleanup_free_ char *path = text_join(GENERATOR_DIR "/", file, NULL);

    int r = selinux_label_like(path, GENERATOR_DIR "/etc-crontab" MOUNT_DROP_IN);
    if (r < 0 && r != -ENOENT)
        log_warning_errno(r, "Cannot set the SELinux label of %s", path);
}

static void put_file(Update *update, const char *name, UnitKind kind, const Buffer *text) {
    _cleanup_free_ char *file = unit_file_of(name, kind);
    _cleanup_free_ char *parent = strchr(file, '/') ? xstrndup(file, strcspn(file, "/")) : NULL;
    int r = 0;

    if (text && text->data) {
        if (parent)
            (void)mkdirat(update->directory, parent, 0755);
        r = rewrite_file_at(update->directory, file, text, 0644);
        if (r >= 0 && update->has_selinux)
            label_like_generated(file);
    } else if (unlinkat(update->directory, file, 0) < 0)
        r = -errno;
    else if (parent)
        (void)unlinkat(update->directory, parent, AT_REMOVEDIR);

    /* A reload has replaced the directory. It wrote the files itself, and has us run again. */
    if (r < 0 && r != -ENOENT)
        pass_check(update->pass, log_errno(r, "Cannot update %s/%s", GENERATOR_DIR, file));
}

/* The runner of a job with settings keeps the job's service loaded too. */
static void reset_service(Manager *manager, const char *name, bool has_settings) {
    _cleanup_free_ char *runner = text_join(RUNNER_TEMPLATE, name, NULL);

    if (has_settings)
        manager_reset_failed(manager, runner, ".service");
    manager_reset_failed(manager, name, ".service");
}

static void write_files(Update *update) {
    Manager *manager = update->pass->manager;

    FOREACH_ARRAY(name, update->obsolete, update->n_obsolete) {
        /* The service goes last, since it is what the next pass would look for. */
        FOREACH_ARRAY(kind, ((const UnitKind[]){UNIT_RUNNER_DROP_IN, UNIT_DROP_IN, UNIT_TIMER, UNIT_SERVICE}),
                      N_UNIT_KINDS)
            put_file(update, *name, *kind, /* text= */ NULL);
        manager_reset_failed(manager, *name, ".timer");
        reset_service(manager, *name, had_settings(update, *name));
        start_socket_remove(*name);
        update->names_changed = true;
    }

    FOREACH_ARRAY(swap, update->swaps, update->n_swaps) {
        const char *name = swap->change->job->name;

        for (UnitKind kind = 0; kind < N_UNIT_KINDS; kind++)
            if (swap->differs[kind]) {
                put_file(update, name, kind, &swap->units.text[kind]);
                update->names_changed |= !swap->existed[kind] || !swap->units.text[kind].data;
            }

        if (swap->units.has_settings)
            swap->change->stored &= pass_check(update->pass, start_socket_rest(name, /* replace= */ false));
        else if (swap->had_settings)
            start_socket_remove(name);

        /* A failed service would cost a reload, and the ledger still has its failure. Under a name that the job has
         * just taken, it was another job's. */
        if (changes_loadable(swap, UNIT_SERVICE) || change_is_rename(swap->change))
            reset_service(manager, name, swap->had_settings);
    }

    /* A pass that was cut short may have written its files, and not come this far. */
    if (update->names_changed || update->pass->found.markers.pending.root)
        pass_check(update->pass, manager_forget_unit_files());
}

/* A unit stays loaded while it runs, has failed, or is named by another, such as an admin's drop-in. */
static bool needs_reload(const Update *update) {
    Manager *manager = update->pass->manager;

    FOREACH_ARRAY(swap, update->swaps, update->n_swaps) {
        const char *name = swap->change->job->name;
        bool runner_changes = swap->units.has_settings && changes_loadable(swap, UNIT_RUNNER_DROP_IN);
        _cleanup_free_ char *runner = runner_changes ? text_join(RUNNER_TEMPLATE, name, NULL) : NULL;

        for (UnitKind kind = UNIT_SERVICE; kind <= UNIT_TIMER; kind++)
            if (changes_loadable(swap, kind) && manager_is_loaded(manager, name, unit_suffixes[kind]))
                return true;
        if (runner && manager_is_loaded(manager, runner, ".service"))
            return true;
    }
    return false;
}

static bool wants_start(const Swap *swap) {
    return swap->change->pending.due && swap->change->stored && swap->units.text[UNIT_TIMER].data;
}

/* Of a slice that has not been started, systemd 257 visits all members for each unit that a reload frees. */
static void start_many(const Update *update, Map *running) {
    _cleanup_(strv_freep) char **units = NULL;
    _cleanup_(map_done) Map slices = {};
    size_t n = 0, n_timers = 0;

    FOREACH_ARRAY(swap, update->swaps, update->n_swaps) {
        const Job *job = swap->change->job;

        if (!wants_start(swap))
            continue;
        ARRAY_APPEND(units, n, text_join(job->name, unit_suffixes[UNIT_TIMER], NULL));
        n_timers++;

        _cleanup_free_ char *slice =
            swap->units.placement.slice > 0 ? placement_slice(swap->units.placement, job->user) : NULL;
        if (slice && !map_get(&slices, slice)) {
            *map_slot(&slices, slice) = swap;
            ARRAY_APPEND(units, n, TAKE_PTR(slice));
        }
    }
    ARRAY_APPEND(units, n, NULL);
    if (n_timers >= BULK_START_MIN)
        bulk_start(update->pass->manager, update->directory, units, n - 1, running);
}

static void start_timers(Update *update) {
    Manager *manager = update->pass->manager;
    _cleanup_(map_done) Map running = {};

    start_many(update, &running);
    FOREACH_ARRAY(swap, update->swaps, update->n_swaps) {
        Change *change = swap->change;

        /* A runner that holds the service knows only the old schedule. */
        if (change->before && change->before->was == WAS_SCHEDULED && change->rearmed) {
            _cleanup_free_ char *runner = text_join(swap->had_settings ? RUNNER_TEMPLATE : "", change->job->name, NULL);

            manager_signal_main(manager, runner, REQUEST_SIGNAL);
        }

        change->timer_ready =
            !swap->units.text[UNIT_TIMER].data || (wants_start(swap) && has_timer_of(&running, change->job->name));
        if (change->timer_ready || !wants_start(swap))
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
        swap->change->timer_ready |= swap->started && manager_job_succeeded(manager, swap->change->job->name, ".timer");
}

void units_update(Pass *pass) {
    _cleanup_(update_done) Update update = {.pass = pass, .directory = open_directory(GENERATOR_DIR, 0755)};

    if (update.directory < 0) {
        pass_check(pass, log_errno(update.directory, "Cannot open %s", GENERATOR_DIR));
        return;
    }

    /* Runners must see of cron.service what these units are made from. */
    if (pass->units.cron_unit.n > 0)
        (void)unlinkat(update.directory, NOTHING_INHERITED_FLAG, 0);

    update.has_selinux = selinux_mode() != SELINUX_OFF;
    update.some_had_settings = access(START_SOCKET_DIR, F_OK) >= 0;
    /* Those that keep their units keep their placement, so the others are placed after them. */
    FOREACH_ARRAY(change, pass->changes, pass->n_changes)
        if (change->settled)
            (void)placer_add(&pass->units.placer, change->job, pass->host->now);
        else if (!change->rearmed && !change_is_rename(change))
            plan_swap(&update, change);
    FOREACH_ARRAY(change, pass->changes, pass->n_changes)
        if (change->rearmed || change_is_rename(change))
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
