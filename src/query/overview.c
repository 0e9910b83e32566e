/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/strv.h"
#include "base/text.h"
#include "base/users.h"
#include "config.h"
#include "crontab/names.h"
#include "ipc/request.h"
#include "query/find-job.h"
#include "query/history-entry.h"
#include "query/overview.h"
#include "schedule/words.h"
#include "state/hold.h"
#include "state/journal.h"
#include "state/ledger-file.h"
#include "state/pause.h"
#include "systemd/manager.h"
#include "systemd/mask.h"
#include "systemd/unit-text.h"

#define APPLY_SERVICE "crontimer-apply.service"
#define CHANGED_TIMER "crontimer-changed.timer"

void overview_done(Overview *overview) {
    FOREACH_ARRAY(standing, overview->standings, overview->n_standings) {
        ledger_done(&standing->ledger);
        free(standing->refusal);
    }
    free(overview->standings);
    excepts_done(&overview->excepts);
    visible_jobs_done(&overview->visible);
}

static Standing *standing_of_unit(const Map *by_name, const char *unit) {
    _cleanup_free_ char *name = xstrndup(unit, (size_t)((strrchr(unit, '.') ?: unit) - unit));

    return map_get(by_name, name);
}

static void find_pauses(Overview *overview, const char *root, const Map *by_name) {
    _cleanup_(strv_freep) char **names = NULL;

    exit_if_host_failed(pause_list(root, &names), PAUSED_DIR);
    STRV_FOREACH(name, names) {
        Standing *standing = map_get(by_name, *name);

        if (standing) {
            standing->pause = pause_get(root, *name);
            standing->paused = standing->pause.by != PAUSER_NONE;
        }
    }
    overview->pause_of_all = pause_get(root, PAUSE_ALL);
    overview->all_paused = overview->pause_of_all.by != PAUSER_NONE;
}

static void find_masks(const char *root, const Map *by_name) {
    _cleanup_(strv_freep) char **units = list_masked_units(root);

    STRV_FOREACH(unit, units) {
        Standing *standing = standing_of_unit(by_name, *unit);
        const char *suffix = endswith(*unit, ".timer") ? ".timer" : endswith(*unit, ".service") ? ".service" : NULL;

        if (standing && suffix)
            standing->masked = suffix;
    }
}

static void note_unit(Overview *overview, const Map *by_name, const char *unit, const char *state) {
    Standing *standing = endswith(unit, ".timer") ? standing_of_unit(by_name, unit) : NULL;

    if (standing)
        standing->timer_stopped = false;
    else if (streq(unit, WATCH_UNIT))
        overview->watch_stopped = false;
    else if (word_in(unit, APPLY_SERVICE " " CHANGED_TIMER) || (streq(unit, MAIN_SERVICE) && !streq(state, "active")))
        overview->applying = true;
}

static int find_stopped_timers(Overview *overview, const Map *by_name) {
    _cleanup_(manager_freep) Manager *manager = NULL;
    _cleanup_(sd_bus_message_unrefp) sd_bus_message *reply = NULL;
    _cleanup_free_ char *timers =
        xasprintf("%s.timer", overview->one_job ? overview->standings->job->name : JOB_NAME_PREFIX "*");
    const char *unit, *state;

    int r = manager_connect(&manager);
    if (r < 0)
        return r;

    overview->watch_stopped = true;
    FOREACH_ARRAY(standing, overview->standings, overview->n_standings)
        standing->timer_stopped = standing->job->schedule.class != SCHEDULE_BOOT;

    r = sd_bus_call_method(manager_bus(manager), MANAGER_DESTINATION, MANAGER_PATH, MANAGER_INTERFACE,
                           "ListUnitsByPatterns", NULL, &reply, "asas", 3, "active", "activating", "reloading", 2,
                           timers, "crontimer*");
    if (r >= 0)
        r = sd_bus_message_enter_container(reply, 'a', "(ssssssouso)");
    while (r > 0 && (r = sd_bus_message_read(reply, "(ssssssouso)", &unit, NULL, NULL, &state, NULL, NULL, NULL, NULL,
                                             NULL, NULL)) > 0)
        note_unit(overview, by_name, unit, state);
    if (r < 0)
        return log_errno(r, "Cannot list the timers");

    FOREACH_ARRAY(standing, overview->standings, overview->n_standings)
        standing->timer_stopped &= !overview->applying && !overview->cron_stopped;
    return 0;
}

static void read_state(Standing *standing, const char *root, Users *users) {
    const Job *job = standing->job;

    int r = ledger_peek(root, job->name, &standing->ledger);
    standing->ledger_damaged = r < 0 && r != -ENOENT && r != -EACCES;
    standing->start_pending = standing->arming && job->schedule.class == SCHEDULE_BOOT && request_is_pending(job->name);
    standing->user_unknown =
        standing->ledger.last.result == RESULT_REFUSED && users_status(users, root, job->user) == USER_MISSING;
}

static void find_refusals(Overview *overview, const char *root) {
    _cleanup_(reader_done) Reader reader = {};

    FOREACH_ARRAY(standing, overview->standings, overview->n_standings) {
        if (standing->ledger.last.result != RESULT_REFUSED || standing->user_unknown)
            continue;
        if (!reader.journal && reader_open(&reader, root, REACH_RECENT) < 0)
            return;

        reader_search(&reader, /* sender= */ 0);
        reader_match(&reader, JOURNAL_MESSAGE_ID, MESSAGE_SKIPPED);
        reader_match(&reader, JOURNAL_JOB, standing->job->name);
        reader_match(&reader, JOURNAL_USER, standing->job->user);
        reader_match(&reader, JOURNAL_REASON, skip_to_string(SKIP_ACCOUNT));
        if (reader_previous(&reader, /* since= */ 0) && *reader_text(&reader, JOURNAL_REFUSAL))
            standing->refusal = xstrdup(reader_text(&reader, JOURNAL_REFUSAL));
    }
}

int overview_take(Overview *overview, const Viewer *viewer, const char *job, const char *user) {
    _cleanup_(map_done) Map by_name = {};
    _cleanup_(users_done) Users users = {};
    VisibleJobs *visible = &overview->visible;
    JobChoice choice = {};

    int status = visible_jobs_load(visible, viewer, JOBS_TO_READ, job);
    if (status == EXIT_SUCCESS)
        status = choose_jobs(visible->jobs, visible->n_jobs, job, user, &choice);
    _cleanup_free_ const Job **chosen = choice.jobs;
    if (status != EXIT_SUCCESS)
        return status;

    overview->zone = visible->host->zone;
    overview->one_job = choice.named;
    overview->some_jobs = *job || *user;
    overview->now = moment_now(); /* before the ledgers, so that no slot seems due that they could not hold */
    (void)sd_id128_get_boot(&overview->boot);
    overview->n_standings = choice.n;
    overview->standings = xcalloc(overview->n_standings, sizeof(Standing));
    for (size_t i = 0; i < overview->n_standings; i++) {
        Standing *standing = &overview->standings[i];

        standing->job = chosen[i];
        standing->arming = visible_jobs_arming(visible, standing->job);
        read_state(standing, viewer->root, &users);
        *map_slot(&by_name, standing->job->name) = standing;
    }
    find_pauses(overview, viewer->root, &by_name);
    closep(&visible->store_fd);
    find_refusals(overview, viewer->root);

    overview->excepts.root = viewer->root;
    FOREACH_ARRAY(standing, overview->standings, overview->n_standings)
        standing->except = excepts_get(&overview->excepts, standing->job);

    find_masks(viewer->root, &by_name);
    if (!viewer->root && (visible->scheduled || access(RUNNER_PATH, X_OK) >= 0)) {
        overview->cron_masked = cron_is_masked(NULL);
        overview->lacks_fleet_helper = access(FLEET_PATH, X_OK) < 0;
        overview->cron_stopped = !cron_is_active(NULL);
    }
    return visible->scheduled && find_stopped_timers(overview, &by_name) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

char *pause_in_words(const Pause *pause, const Zone *zone) {
    return text_join(pause->until != 0 ? " until " : "", pause->until != 0 ? zone_format(zone, pause->until).text : "",
                     *pause->reason ? ": " : "", pause->reason, NULL);
}

const Run *standing_last_run(const Standing *standing) {
    const Ledger *ledger = &standing->ledger;

    for (size_t i = ledger->n_open; i-- > 0;)
        if (ledger->open[i].result == RESULT_INTERRUPTED)
            return &ledger->open[i];
    return ledger->last.result != RESULT_NONE ? &ledger->last : NULL;
}

usec_t standing_idle(const Overview *overview, const Standing *standing) {
    const Ledger *ledger = &standing->ledger;
    usec_t last = sd_id128_equal(ledger->boot, overview->boot) ? MAX(ledger->ended, ledger->taken) : 0;

    if (!standing->arming || ledger->n_open > 0)
        return 0;
    return overview->now.monotonic - MAX(last, standing->arming->since.monotonic);
}

static JobState state_of(const Overview *overview, const Standing *standing) {
    if (overview->cron_masked || standing->masked)
        return STATE_MASKED;
    if (overview->cron_stopped || standing->timer_stopped)
        return STATE_STOPPED;
    if (overview->all_paused || standing->paused)
        return STATE_PAUSED;
    return standing->arming ? STATE_SCHEDULED : STATE_UNKNOWN;
}

/* Of the job's own pause and that of all jobs, the one that lasts longer. */
static const Pause *pause_of(const Overview *overview, const Standing *standing) {
    const Pause *own = &standing->pause, *all = &overview->pause_of_all;

    if (!overview->all_paused || !standing->paused)
        return standing->paused ? own : overview->all_paused ? all : NULL;
    return (own->until ?: INSTANT_MAX) >= (all->until ?: INSTANT_MAX) ? own : all;
}

static json_t *pause_to_json(const Pause *pause) {
    return pause ? json_pack("{s:o, s:o}", "until", pause->until != 0 ? json_utc(pause->until) : json_null(), "reason",
                             json_text(*pause->reason ? pause->reason : NULL))
                 : json_null();
}

static json_t *next_to_json(const Overview *overview, const Standing *standing, JobState state) {
    const Job *job = standing->job;
    usec_t idle = job->schedule.class == SCHEDULE_AFTER_RUN ? standing_idle(overview, standing) : 0;
    time_t next;

    if (state > STATE_SCHEDULED ||
        except_next(standing->except, job, (overview->now.realtime - idle) / USEC_PER_SEC, &next) < 0)
        return json_null();
    return json_start(overview->zone, next);
}

static json_t *run_to_json(const Overview *overview, const Job *job, const Run *run) {
    _cleanup_(history_entry_done) HistoryEntry entry = history_entry_from_run(job, run, overview->now.realtime);

    json_t *object = history_entry_to_json(&entry, overview->zone);

    if (run->turn != 0)
        json_set(object, "waits_for", json_text("lock"));
    return object;
}

static json_t *standing_to_json(const Overview *overview, const Standing *standing, const Viewer *viewer) {
    static const char *const state_names[] = {
        [STATE_SCHEDULED] = "scheduled",
        [STATE_PAUSED] = "paused",
        [STATE_STOPPED] = "stopped",
        [STATE_MASKED] = "masked",
    };
    const Job *job = standing->job;
    const Ledger *ledger = &standing->ledger;
    const Run *last = standing_last_run(standing);
    JobState state = state_of(overview, standing);
    _cleanup_free_ char *words = schedule_in_words(&job->schedule);
    bool local = schedule_has_calendar(&job->schedule) || job->schedule.class == SCHEDULE_PERIODIC;
    _cleanup_free_ char *zoned =
        local && job->zone != overview->zone ? xasprintf("%s (%s)", words, zone_name(job->zone)) : NULL;
    json_t *object = json_job(job), *running = json_array();

    if (!viewer_may_read(viewer, &job->source))
        json_set(object, "command", json_null());
    FOREACH_ARRAY(run, ledger->open, ledger->n_open)
        if (run->result == RESULT_NONE)
            json_add(running, run_to_json(overview, job, run));

    json_set(object, "words", json_text(zoned ?: words));
    json_set(object, "state", json_text(state_names[state]));
    json_set(object, "next", next_to_json(overview, standing, state));
    json_set(object, "pause", pause_to_json(pause_of(overview, standing)));
    json_set(object, "last", last ? run_to_json(overview, job, last) : json_null());
    json_set(object, "running", running);
    json_set(object, "last_success", ledger->last_success != 0 ? json_utc(ledger->last_success) : json_null());
    json_set(object, "runs", json_integer((json_int_t)ledger->n_runs));
    json_set(object, "failures", json_integer((json_int_t)ledger->n_failures));
    json_set(object, "skips", json_integer((json_int_t)ledger->n_skips));
    return object;
}

json_t *overview_to_json(const Overview *overview, const Viewer *viewer) {
    json_t *array = json_array();

    FOREACH_ARRAY(standing, overview->standings, overview->n_standings)
        json_add(array, standing_to_json(overview, standing, viewer));
    return array;
}
