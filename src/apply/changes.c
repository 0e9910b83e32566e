/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "apply/changes.h"
#include "apply/match.h"
#include "apply/redraw.h"
#include "base/alloc.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/limits.h"
#include "crontab/periodic.h"
#include "gate/gate.h"
#include "systemd/plan.h"

/* Cron reads the crontabs a second or two into the minute, and so runs a line that has come by then. */
#define EDGE_GRACE (5 * USEC_PER_SEC / 2)

static usec_t time_away(const Situation *s, const OldJob *old) {
    return old->was == WAS_AWAY ? s->began.monotonic - old->left : 0;
}

/* A weak likeness is enough for a line that is edited, but not for one that comes long after another went. */
static bool may_match(const Situation *s, const Job *job, const OldJob *old) {
    return time_away(s, old) <= AWAY_BRIEFLY || streq(job->name, old->stored->job.name) ||
           streq(job->command, old->stored->job.command);
}

static bool is_same_line(const Job *a, const Job *b) {
    size_t n = strv_length(a->variables);

    if (n != strv_length(b->variables))
        return false;
    while (n-- > 0)
        if (!streq(a->variables[n], b->variables[n]))
            return false;
    return streq(a->command, b->command) && streq(a->schedule_text, b->schedule_text) && streq(a->user, b->user) &&
           streq_ptr(a->label, b->label) && streq_ptr(a->input, b->input) && streq(a->source.path, b->source.path);
}

/* A short cut for all the lines that an edit has left alone. */
static void match_unchanged(Situation *s, Change *changes) {
    _cleanup_(map_done) Map by_name = {};

    FOREACH_ARRAY(old, s->old, s->n_old)
        if (old->was == WAS_SCHEDULED)
            *map_slot(&by_name, old->stored->job.name) = old;

    FOREACH_ARRAY(change, changes, s->host->n_jobs) {
        OldJob *old = change->settled ? NULL : map_get(&by_name, change->job->name);

        if (old && is_same_line(change->job, &old->stored->job)) {
            change->before = old;
            old->fate = FATE_MATCHED;
        }
    }
}

static bool is_unmatched(const Change *change) {
    return !change->settled && !change->before;
}

static void match(Situation *s, Change *changes, Whereabouts was) {
    _cleanup_free_ StoredJob **stored = NULL, **matches = NULL;
    _cleanup_free_ Job **jobs = NULL;
    _cleanup_(map_done) Map by_name = {};
    size_t n_stored = 0, n_jobs = 0;

    FOREACH_ARRAY(old, s->old, s->n_old)
        if (old->was == was && old->fate != FATE_MATCHED && time_away(s, old) <= AWAY_MAX) {
            ARRAY_APPEND(stored, n_stored, old->stored);
            *map_slot(&by_name, old->stored->job.name) = old;
        }
    if (n_stored == 0)
        return;

    for (size_t i = 0; i < s->host->n_jobs; i++)
        if (is_unmatched(&changes[i]))
            ARRAY_APPEND(jobs, n_jobs, s->host->jobs[i]);
    matches = match_jobs(jobs, n_jobs, stored, n_stored);

    for (size_t i = 0, j = 0; j < n_jobs; i++)
        if (is_unmatched(&changes[i]) && matches[j++]) {
            OldJob *old = map_get(&by_name, matches[j - 1]->job.name);

            if (may_match(s, changes[i].job, old)) {
                changes[i].before = old;
                old->fate = FATE_MATCHED;
            }
        }
}

/* `n_away` counts for each crontab, so that a user who keeps replacing their jobs cannot fill /run. A job that stands
 * in for a line of /etc/crontab comes and goes with each rewrite of that, and must not catch up on those occasions. */
static Fate fate_of_unmatched(const Situation *s, const OldJob *old, Map *n_away) {
    const Job *job = &old->stored->job;

    if (old->was == WAS_IN_LAST_BOOT || time_away(s, old) > AWAY_MAX || map_get(&s->host->jobs_by_name, job->name) ||
        streq(job->source.path, PERIODIC_SOURCE) || ++*(uintptr_t *)map_slot(n_away, job->source.path) > USER_JOBS_MAX)
        return FATE_FORGOTTEN;
    return job->schedule.class == SCHEDULE_AFTER_RUN && time_away(s, old) <= AWAY_BRIEFLY ? FATE_LINGERING : FATE_AWAY;
}

static Moment moment_at(const Situation *s, time_t t) {
    usec_t earlier = s->began.realtime - t * USEC_PER_SEC;

    return (Moment){s->began.realtime - earlier, s->began.monotonic - earlier};
}

/* How long the job has had its schedule, whatever the clock did. */
static usec_t age(const Situation *s, const Arming *arming) {
    return s->began.monotonic - arming->since.monotonic;
}

/* Whether a line that has just gone from the crontab took this start. The new line may be its edited form. */
static bool taken_by_gone_job(const Situation *s, const Job *job, time_t start, Map *known) {
    _cleanup_free_ char *key = xasprintf("%lli %s", (long long)start, job->source.path);
    intptr_t *taken = (intptr_t *)map_slot(known, key);

    FOREACH_ARRAY(old, s->old, *taken == 0 ? s->n_old : 0)
        if (*taken == 0 && old->fate != FATE_MATCHED && time_away(s, old) <= AWAY_BRIEFLY &&
            streq(old->stored->job.source.path, job->source.path)) {
            _cleanup_(ledger_done) Ledger ledger = {};

            s->peek(old->stored->job.name, &ledger);
            *taken = ledger.watermark == start - old->stored->job.schedule.delay;
        }
    *taken = *taken ?: -1;
    return *taken > 0;
}

/* A new schedule counts from now. But a start of the last minute is still made if the line was there in time for it, or
 * the old schedule had it too. */
static Moment first_moment(const Situation *s, const Change *change, Map *known) {
    const Job *job = change->job;
    const OldJob *before = change->before;
    time_t now = s->host->now, start, old_start;

    if (s->markers.booting || job_previous(job, now, &start) < 0 || now - start >= SEC_PER_MINUTE)
        return s->began;

    if (before && before->was != WAS_IN_LAST_BOOT && time_away(s, before) <= AWAY_BRIEFLY &&
        job_previous(&before->stored->job, now, &old_start) >= 0 && start == old_start &&
        s->began.realtime - start * USEC_PER_SEC < age(s, &before->stored->arming))
        return moment_at(s, start - 1);

    const SnapshotFile *file = snapshot_get(s->snapshot, job->source.path);
    /* A file that could not be read since the boot may have been just as it is for long, and has only come now. */
    bool was_edited =
        file && file->edited != 0 && (!change->booting || file->edited > s->began.realtime - s->began.monotonic);
    usec_t came = was_edited ? MIN(file->edited, s->began.realtime) : s->began.realtime;
    bool in_time =
        !s->markers.start_all && schedule_has_calendar(&job->schedule) && came - EDGE_GRACE < start * USEC_PER_SEC;
    return in_time && (before || !taken_by_gone_job(s, job, start, known)) ? moment_at(s, start - 1) : s->began;
}

static bool keeps_settings(const Situation *s, const Job *job, const StoredJob *before) {
    return job->zone == before->job.zone && job->options.persistent == before->job.options.persistent &&
           (job->options.zone || streq(before->arming.host_zone, zone_name(s->host->zone)));
}

static void arm(const Situation *s, Change *change, Map *known) {
    const Job *job = change->job;
    const OldJob *old = change->before;
    const StoredJob *before = old ? old->stored : NULL;
    Arming *arming = &change->arming;

    bool alike = old && s->markers.handover == 0 && keeps_settings(s, job, before);
    bool same = alike && schedule_equal(&job->schedule, &before->job.schedule);
    bool long_away = old && time_away(s, old) > AWAY_BRIEFLY && schedule_has_slots(&job->schedule);

    change->redrawn = alike && !same && is_redraw(job, &before->job);
    change->rearmed = !same || old->was == WAS_IN_LAST_BOOT;
    if (same || change->redrawn)
        *arming = before->arming;

    if (s->markers.handover != 0)
        arming->since = moment_at(s, s->markers.handover);
    else if (change->rearmed || long_away) {
        time_t away_since = arming->away_since ?: arming->since.realtime / USEC_PER_SEC;

        arming->away_since = long_away ? away_since : 0;
        arming->since = first_moment(s, change, known);
        arming->owed = 0;
    }

    if (old && change->redrawn) {
        _cleanup_(ledger_done) Ledger ledger = {};

        s->peek(before->job.name, &ledger);
        redraw_follow(job, &before->job, &ledger, s->host->now, arming);
    }
    arming->renewal = plan_renewal(job, s->host->now);
    (void)snprintf(arming->host_zone, sizeof arming->host_zone, "%s", zone_name(s->host->zone));
}

static void find_pending(const Situation *s, Change *change) {
    const OldJob *old = change->before;
    const Pending *earlier = map_get(&s->markers.pending, old ? old->stored->job.name : change->job->name);
    Pending *pending = &change->pending;
    bool at_boot = change->job->schedule.class == SCHEDULE_BOOT;

    /* While its timer or its name is being replaced, a job may lose a slot just before this pass too. */
    usec_t reach = age(s, &change->arming);
    if (!change->rearmed)
        reach = s->markers.start_all ? 0 : MIN(reach, SEC_PER_MINUTE * USEC_PER_SEC);
    pending->since = floor_div(s->began.realtime - reach, USEC_PER_SEC);
    if (earlier && !change->rearmed && !s->markers.start_all)
        pending->since = MIN(pending->since, earlier->since);

    pending->boot = (earlier && earlier->boot) || (change->booting && !(at_boot && s->markers.boot_jobs_done));
    pending->due = at_boot ? pending->boot
                           : earlier || s->markers.start_all || !old || old->was != WAS_SCHEDULED ||
                                 change_is_rename(change) || old->stored->job.schedule.class == SCHEDULE_BOOT;
}

Change *changes_new(const Situation *s) {
    Change *changes = xcalloc(s->host->n_jobs, sizeof(Change));

    for (size_t i = 0; i < s->host->n_jobs; i++) {
        changes[i].job = s->host->jobs[i];
        changes[i].booting = markers_boot_covers(&s->markers, changes[i].job->source.path);
    }
    return changes;
}

void changes_decide(Situation *s, Change *changes) {
    _cleanup_(map_done) Map n_away = {}, known = {};

    match_unchanged(s, changes);
    for (Whereabouts was = 0; was < N_WHEREABOUTS; was++)
        match(s, changes, was);
    FOREACH_ARRAY(old, s->old, s->n_old)
        if (old->fate != FATE_MATCHED)
            old->fate = fate_of_unmatched(s, old, &n_away);

    FOREACH_ARRAY(change, changes, s->host->n_jobs)
        if (!change->settled) {
            arm(s, change, &known);
            find_pending(s, change);
        }
}

static bool has_open_run(const Ledger *ledger) {
    FOREACH_ARRAY(run, ledger->open, ledger->n_open)
        if (run->result == RESULT_NONE && trigger_is_scheduled(run->trigger))
            return true;
    return false;
}

/* Like anacron, start what is overdue: at a boot at once, and otherwise once its time of day has passed. */
static Kick periodic_kick(const Change *change, const Ledger *ledger, time_t now, bool clock_in_doubt) {
    const Job *job = change->job;
    time_t time_of_day = floor_mod(zone_wall(job->zone, now), SEC_PER_DAY);

    if (job->schedule.due_day > job_day(job, now))
        return clock_in_doubt && change->pending.boot ? KICK_LATER : KICK_NONE;
    return (change->pending.boot || time_of_day >= calendar_next(&job->schedule.calendar, -1)) && !has_open_run(ledger)
               ? KICK_NOW
               : KICK_NONE;
}

static bool wants_slot_kick(const Change *change, const Ledger *ledger, time_t now, time_t *since) {
    const Job *job = change->job;
    time_t newest = 0;

    *since = change->pending.since;
    if (job->schedule.class != SCHEDULE_FIXED && now - *since > 2 * SEC_PER_MINUTE)
        *since = now - SEC_PER_MINUTE;

    (void)job_previous(job, now, &newest);
    /* Only the gate knows what a watermark in the future means. */
    if (ledger->watermark >= newest - job->schedule.delay && (ledger->watermark <= now || newest <= *since))
        return false;
    return newest > *since || newest == change->arming.owed || (change->pending.boot && job->options.persistent) ||
           (change->arming.away_since != 0 && newest > change->arming.away_since);
}

Kick change_wants_kick(const Change *change, const Ledger *ledger, Moment now, sd_id128_t boot, bool clock_in_doubt,
                       time_t *ret_since) {
    const Job *job = change->job;
    Ledger trial = *ledger;
    bool wanted;

    *ret_since = now.realtime / USEC_PER_SEC;
    switch (job->schedule.class) {
    case SCHEDULE_PERIODIC:
        return periodic_kick(change, ledger, *ret_since, clock_in_doubt);
    case SCHEDULE_BOOT:
        wanted = change->pending.boot;
        break;
    case SCHEDULE_AFTER_RUN:
        /* A kick that starts nothing gives the timer an end to count from, which a reload does not move. */
        wanted = change->rearmed ||
                 gate_decide(job, &change->arming, &(Wake){now, boot, CAUSE_KICK}, &trial).decision == DECISION_START;
        break;
    default:
        wanted = wants_slot_kick(change, ledger, *ret_since, ret_since);
    }
    return wanted ? KICK_NOW : KICK_NONE;
}
