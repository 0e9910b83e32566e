/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A problem is about a job's newest slot or run, so the next good run clears it. One cause gives one problem. */

#include "base/alloc.h"
#include "ipc/claim.h"
#include "query/diagnosis.h"
#include "state/trouble.h"

/* Without CRON_GRACE: cron starts a job within its minute. */
#define DEFAULT_GRACE SEC_PER_MINUTE

typedef struct Case {
    Diagnosis *diagnosis;
    const Overview *overview;
    const Standing *standing;
    const Job *job;
    const Ledger *ledger;
    time_t now, grace;
    usec_t jump;       /* how far the clock has stepped forward, or the machine slept, since the job was last seen */
    const Run *oldest; /* of those that are going */
    const Run *newest; /* for the newest slot, unless a manual run has taken its place */
    Skip skip;         /* of the newest slot */
} Case;

#define report(c, kind, advice, ...) diagnosis_add((c)->diagnosis, kind, place_of((c)->job), advice, __VA_ARGS__)

static TimeText local(const Case *c, time_t t) {
    return zone_format(c->overview->zone, t);
}

static TimeText local_start(const Case *c, const Run *run) {
    return local(c, run->started != 0 ? run->started / USEC_PER_SEC : run->slot);
}

static void report_slots(const Case *c, Kind kind, const char *advice, time_t first, time_t last, const char *why) {
    if (first == last)
        report(c, kind, advice, "It did not run at %s: %s.", local(c, first).text, why);
    else
        report(c, kind, advice, "It did not run from %s to %s: %s.", local(c, first).text, local(c, last).text, why);
}

/* Finds the starts in (after, until]. */
static bool find_starts(const Job *job, time_t after, time_t until, time_t *first, time_t *last) {
    return job_next(job, after, first) >= 0 && *first <= until && job_previous(job, until, last) >= 0;
}

#define MISSED_ADVICE "See what systemctl status says of its service. To run it now: crontimer run JOB"
#define MISSED_CAUSE "the machine was up, and nothing started the job"

static void check_slots(const Case *c, time_t armed) {
    time_t handled = c->ledger->watermark + c->job->schedule.delay, first, last;

    if (find_starts(c->job, MAX(handled, armed) + c->jump / USEC_PER_SEC, c->now - c->grace, &first, &last))
        report_slots(c, KIND_MISSED, MISSED_ADVICE, first, last, MISSED_CAUSE);
    else if (c->ledger->watermark != 0 && !sd_id128_equal(c->ledger->boot, c->overview->boot) &&
             find_starts(c->job, handled, MIN(armed, c->now), &first, &last))
        report_slots(c, KIND_DOWNTIME, "PERSISTENT=yes above the line would make up for it after a boot.", first, last,
                     skip_describe(SKIP_DOWNTIME));
}

static void check_day(const Case *c, time_t armed) {
    const Job *job = c->job;
    int64_t today = job_day(job, c->now);
    time_t start = zone_instant(job->zone, today * SEC_PER_DAY + calendar_next(&job->schedule.calendar, -1));

    if (job->schedule.due_day <= today && start > armed && start <= c->now - c->grace && c->ledger->n_open == 0 &&
        job_day(job, c->ledger->watermark) < today)
        report_slots(c, KIND_MISSED, MISSED_ADVICE, start, start, MISSED_CAUSE);
}

/* A line that came after the boot was not asked to start, and so is not pending. */
static void check_boot(const Case *c) {
    const Overview *overview = c->overview;
    bool started = sd_id128_equal(c->ledger->boot, overview->boot) && c->ledger->taken != 0;

    if (c->standing->start_pending && !started && !overview->applying &&
        overview->now.monotonic - c->standing->arming->since.monotonic >= c->grace * USEC_PER_SEC)
        report(c, KIND_MISSED, "Something holds back its service. To see what: systemctl status JOB.service",
               "It has not started in this boot.");
}

/* Starts of which there is no record at all. */
static void check_unrecorded(const Case *c) {
    const Schedule *schedule = &c->job->schedule;
    time_t armed = c->standing->arming->since.realtime / USEC_PER_SEC;

    if (schedule_has_slots(schedule))
        check_slots(c, armed);
    else if (schedule->class == SCHEDULE_PERIODIC)
        check_day(c, armed);
    else if (schedule->class == SCHEDULE_BOOT)
        check_boot(c);
    else {
        time_t overdue = standing_idle(c->overview, c->standing) / USEC_PER_SEC - schedule->period;

        if (overdue >= c->grace)
            report_slots(c, KIND_MISSED, MISSED_ADVICE, c->now - overdue, c->now - overdue, MISSED_CAUSE);
    }
}

/* Returns whether it found a problem. */
static bool check_skip(const Case *c) {
    time_t delay = c->job->schedule.delay;
    bool fault = c->skip == SKIP_MISSED || c->skip == SKIP_DEADLINE || c->skip == SKIP_DEPENDENCY;
    const char *advice = c->skip == SKIP_DEPENDENCY || c->skip == SKIP_CONDITION
                             ? "To see which: journalctl -u JOB.service"
                             : "To run it now: crontimer run JOB";

    if (fault || c->skip == SKIP_DOWNTIME || c->skip == SKIP_CLOCK_STEP || c->skip == SKIP_STOPPED ||
        c->skip == SKIP_CONDITION)
        report_slots(c,
                     fault                      ? KIND_MISSED
                     : c->skip == SKIP_DOWNTIME ? KIND_DOWNTIME
                                                : KIND_SKIPPED,
                     advice, c->ledger->skipped.first + delay, c->ledger->skipped.last + delay, skip_describe(c->skip));
    return fault;
}

/* Returns whether it found a problem. */
static bool check_claims(const Case *c) {
    time_t delay = c->job->schedule.delay;

    if (c->job->options.fleet && c->overview->lacks_fleet_helper)
        report(c, KIND_UNCLAIMED, "Install it. Until then, the job runs only on other hosts.",
               "It is under CRON_FLEET, and " FLEET_HELPER_MISSING ".");
    else if (c->skip == SKIP_UNCLAIMED || c->skip == SKIP_EARLY || c->skip == SKIP_UNKNOWN)
        report_slots(c, KIND_UNCLAIMED,
                     c->skip == SKIP_UNKNOWN ? "For what other hosts did: crontimer history --fleet JOB"
                                             : "For the cause: journalctl CRONTIMER_JOB=JOB",
                     c->ledger->skipped.first + delay, c->ledger->skipped.last + delay, skip_describe(c->skip));
    else
        return false;
    return true;
}

/* Returns whether slots can start. */
static bool check_units(const Case *c) {
    const Standing *standing = c->standing;

    if (standing->masked) {
        _cleanup_free_ char *advice =
            xasprintf("To undo that: systemctl unmask JOB%s && crontimer apply --start", standing->masked);

        report(c, KIND_MASKED, advice, "Its %s is masked, so it cannot start.", standing->masked + 1);
    } else if (standing->timer_stopped)
        report(c, KIND_STOPPED, "To start it: systemctl start JOB.timer",
               "Its timer is stopped, so it will not start.");
    else if (standing->paused) {
        _cleanup_free_ char *words = pause_in_words(&standing->pause, c->overview->zone);

        report(c, KIND_PAUSED, "To undo that: crontimer resume JOB", "It is paused%s.", words);
    } else
        return !c->overview->cron_stopped && !c->overview->cron_masked && !c->overview->all_paused;
    return false;
}

static void check_except(const Case *c) {
    const char *trouble = except_trouble(c->standing->except);

    if (trouble)
        report(
            c, KIND_EXCEPT_FILE,
            "It runs on every date that cannot be read. Write dates as 2027-12-25, in a file that its user may read.",
            "Its CRON_EXCEPT file %s %s.", except_file(c->job), trouble);
}

static bool check_stuck(const Case *c) {
    usec_t going = c->oldest ? c->overview->now.realtime - c->oldest->started - c->jump : 0;
    usec_t limit = stuck_after(c->job, c->ledger->usual_duration);

    if (!c->oldest || limit == 0 || going <= limit)
        return false;
    report(c, KIND_STUCK,
           "CRON_TIMEOUT ends such runs, and CRON_GRACE allows longer. To end it: systemctl stop JOB.service",
           "The run of %s has been going for %s; more than %s counts as stuck.", local_start(c, c->oldest).text,
           format_duration(going).text, format_duration(limit).text);
    return true;
}

static const char *describe_overlap(const Case *c) {
    const Run *last = &c->ledger->last, *newest = c->newest;
    time_t newest_start = c->ledger->watermark + c->job->schedule.delay;

    if (c->skip == SKIP_OVERLAP)
        return "was skipped";
    if (newest && newest->result == RESULT_NONE && newest->started == 0 && c->oldest)
        return "is waiting";
    if (last->result == RESULT_REPLACED && trigger_is_scheduled(last->trigger) && newest != last && newest)
        return "replaced it";

    /* If the earlier run ended last, it has taken the newer one's place in the ledger. */
    bool outlasted = c->job->options.overlap == OVERLAP_ALLOW && c->skip == SKIP_NONE &&
                     trigger_is_scheduled(last->trigger) && last->started != 0 && last->slot < c->ledger->watermark &&
                     last->started + last->duration > newest_start * USEC_PER_SEC && !newest;
    return (newest && newest->overlaps > 0) || outlasted ? "started beside it" : NULL;
}

static bool check_overlap(const Case *c) {
    const char *outcome = describe_overlap(c);

    if (outcome)
        report(c, KIND_OVERLAPPING,
               c->job->options.overlap == OVERLAP_ALLOW
                   ? "Run it less often, or set CRON_OVERLAP to skip or wait. For durations: crontimer history JOB"
                   : "Run it less often, or make it faster. For durations: crontimer history JOB",
               "An earlier run was still going at %s, and the new one %s.",
               local(c, c->ledger->watermark + c->job->schedule.delay).text, outcome);
    return outcome;
}

static void check_start(const Case *c, bool held_up) {
    const Run *run = c->newest;

    if (!run || run->started == 0 || run->trigger != TRIGGER_TIMER || !schedule_has_slots(&c->job->schedule))
        return;

    TimeText due = local(c, run->slot + c->job->schedule.delay);
    if (run->round > 0 && c->job->schedule.class == SCHEDULE_FIXED)
        report(c, KIND_DOUBLED, "Check the clock with timedatectl, and what the two runs did: crontimer history JOB",
               "It ran again for %s, since the clock was set back.", due.text);
    if (!held_up && !c->job->options.lock && run->lateness > c->grace * USEC_PER_SEC)
        report(c, KIND_LATE, "CRON_GRACE sets how late is too late. To see what held it up: journalctl -u JOB.service",
               "The run for %s started %s late.", due.text, format_duration(run->lateness).text);
}

static const char *advice_on_failure(const Run *run) {
    if (run->result == RESULT_REFUSED)
        return "For the reason: journalctl -u JOB.service";
    if (run->result == RESULT_OOM)
        return "Raise MemoryMax= for the job or its slice. To see its own settings: crontimer explain JOB";
    /* The shell's own: a syntax error, and a program that cannot be run or found. */
    if (run->result == RESULT_FAILURE && (run->status == 2 || run->status == 126 || run->status == 127))
        return "crontimer check may know why. For its output: crontimer history --output JOB";
    return "For its output: crontimer history --output JOB";
}

static void check_end(const Case *c) {
    const Run *run = standing_last_run(c->standing);

    if (run && run->result == RESULT_IDLE && c->ledger->last_success != 0)
        report(c, KIND_IDLE, "If it should be working, see what the test before its && is for: crontimer explain JOB",
               "The run of %s stopped at its leading test. It last did its work for %s.", local_start(c, run).text,
               local(c, c->ledger->last_success + c->job->schedule.delay).text);

    /* A daemon that is up again would otherwise be blamed for as long as it runs. */
    if (!run || !result_is_failure(run->result) || (c->job->schedule.class == SCHEDULE_BOOT && c->oldest))
        return;
    /* The job's newest run is then another host's. */
    if (c->ledger->skipped.reason == SKIP_ELSEWHERE && c->ledger->skipped.last > run->slot)
        return;

    _cleanup_free_ char *outcome = run_describe_result(run);
    if (run->result == RESULT_INTERRUPTED)
        report(c, KIND_INTERRUPTED, "Check what it left half done. To run it now: crontimer run JOB",
               "The run of %s was cut off: the power failed, or its runner was killed.", local_start(c, run).text);
    else if (c->standing->user_unknown)
        report(c, KIND_FAILED, "Create the user, or correct the line.",
               "The run of %s did not start: there is no user %s.", local_start(c, run).text, c->job->user);
    else if (run->result == RESULT_REFUSED && c->standing->refusal)
        report(c, KIND_FAILED, "Once that is mended, try it with: crontimer run JOB",
               "The run of %s did not start: %s.", local_start(c, run).text, c->standing->refusal);
    else
        report(c, KIND_FAILED, advice_on_failure(run), "The run of %s %s.", local_start(c, run).text, outcome);
}

static bool is_for_newest_slot(const Ledger *ledger, const Run *run) {
    return ledger->watermark != 0 && run->slot == ledger->watermark && trigger_is_scheduled(run->trigger);
}

static usec_t clock_jump(const Overview *overview, const Standing *standing) {
    if (!standing->arming)
        return 0;

    Moment seen = standing->arming->since;
    if (sd_id128_equal(standing->ledger.boot, overview->boot) && standing->ledger.seen.monotonic > seen.monotonic)
        seen = standing->ledger.seen;
    return MAX(moment_step(seen, overview->now), 0);
}

void diagnose_job(Diagnosis *diagnosis, const Overview *overview, const Standing *standing) {
    const Ledger *ledger = &standing->ledger;
    Case c = {
        .diagnosis = diagnosis,
        .overview = overview,
        .standing = standing,
        .job = standing->job,
        .ledger = ledger,
        .now = overview->now.realtime / USEC_PER_SEC,
        .grace = standing->job->options.grace ?: DEFAULT_GRACE,
        .jump = clock_jump(overview, standing),
        .newest = is_for_newest_slot(ledger, &ledger->last) ? &ledger->last : NULL,
        .skip = ledger->skipped.last == ledger->watermark && !ledger_slot_succeeded(ledger, ledger->watermark)
                    ? ledger->skipped.reason
                    : SKIP_NONE,
    };

    FOREACH_ARRAY(run, ledger->open, ledger->n_open) {
        if (!c.oldest && run_is_going(run))
            c.oldest = run;
        if (is_for_newest_slot(ledger, run))
            c.newest = run;
    }

    bool can_start = check_units(&c);
    check_except(&c);
    if (standing->ledger_damaged) {
        report(&c, KIND_DAMAGED, "The job goes on, and its next run starts a new ledger. Check the disk under /var.",
               "Its ledger cannot be read.");
        return;
    }

    check_end(&c);
    bool held_up = check_stuck(&c) || check_overlap(&c);
    check_start(&c, held_up);
    if (!check_claims(&c) && can_start && !held_up && !check_skip(&c) && standing->arming)
        check_unrecorded(&c);
}
