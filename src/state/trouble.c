/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "state/trouble.h"
#include "base/text.h"

#define REMINDER SEC_PER_DAY
/* The runs of a daily job end at uneven times, and each must give its reminder. */
#define DAILY_JOB_GAP (20 * SEC_PER_HOUR)
/* A job that keeps relapsing has recovered only after this long without trouble. */
#define RELAPSES_TOLD 2
#define CALM SEC_PER_HOUR

#define STUCK_FACTOR 4
#define STUCK_AT_LEAST (SEC_PER_HOUR * USEC_PER_SEC)
#define STUCK_ON_FIRST_RUN (12 * SEC_PER_HOUR * USEC_PER_SEC)

static const char *const event_names[] = {
    [EVENT_NONE] = "none",   [EVENT_FAILED] = "failed",       [EVENT_MISSED] = "missed",
    [EVENT_STUCK] = "stuck", [EVENT_RECOVERED] = "recovered", [EVENT_TEST] = "test",
};

const char *event_to_string(Event event) {
    return event_names[event];
}

int event_from_string(const char *s) {
    return name_lookup(event_names, ELEMENTSOF(event_names), s);
}

usec_t stuck_after(const Job *job, usec_t usual) {
    if (job->options.grace != 0)
        return usual + job->options.grace * USEC_PER_SEC;
    if (job->options.timeout != 0)
        return (job->options.timeout + SEC_PER_MINUTE) * USEC_PER_SEC;
    if (job->schedule.class == SCHEDULE_BOOT)
        return 0; /* often a daemon */
    return usual != 0 ? MAX(STUCK_FACTOR * usual, STUCK_AT_LEAST) : STUCK_ON_FIRST_RUN;
}

/* Making up an old slot says nothing of how the job does today. */
static bool is_for_the_past(const Run *run, time_t newest_slot) {
    return trigger_has_slot(run->trigger) && !trigger_is_scheduled(run->trigger) && run->slot < newest_slot;
}

Event event_of_end(const Run *run, time_t newest_slot) {
    /* Nobody watches a catch-up, so its failure is news even for an old slot. */
    if (is_for_the_past(run, newest_slot) ||
        (run->trigger == TRIGGER_CATCH_UP && run->slot < newest_slot && run->result == RESULT_SUCCESS))
        return EVENT_NONE;
    return run->result == RESULT_SUCCESS ? EVENT_RECOVERED : result_is_failure(run->result) ? EVENT_FAILED : EVENT_NONE;
}

Event event_of_skip(const Trouble *trouble, const Run *run, Skip reason, time_t newest_slot) {
    if (is_for_the_past(run, newest_slot))
        return EVENT_NONE;
    if (reason == SKIP_ACCOUNT)
        return EVENT_FAILED;
    if (!trigger_is_scheduled(run->trigger))
        return EVENT_NONE;
    if (reason == SKIP_MISSED || reason == SKIP_DEADLINE || reason == SKIP_DEPENDENCY || reason == SKIP_UNCLAIMED ||
        reason == SKIP_EARLY || reason == SKIP_UNKNOWN)
        return EVENT_MISSED;

    /* A run that hangs gives no outcome of its own, so the slots behind it bring the reminders. */
    return trouble->since != 0 && (reason == SKIP_OVERLAP || reason == SKIP_SUPERSEDED) ? EVENT_STUCK : EVENT_NONE;
}

Event event_of_long_run(const Run *run, time_t newest_slot) {
    return is_for_the_past(run, newest_slot) ? EVENT_NONE : EVENT_STUCK;
}

static bool note_good(Trouble *trouble, Trigger trigger, time_t now) {
    bool unsteady = trouble->relapses >= RELAPSES_TOLD && trigger_obeys_holds(trigger) && now - trouble->latest < CALM;

    if (trouble->since == 0 || unsteady)
        return false;
    *trouble = (Trouble){.latest = trouble->latest, .told = now, .relapses = trouble->relapses};
    return true;
}

static bool note_bad(Trouble *trouble, time_t now) {
    time_t quiet = now - trouble->latest;
    bool begins = trouble->since == 0, due = begins || now - trouble->told >= REMINDER || quiet >= DAILY_JOB_GAP;

    if (begins) {
        trouble->since = now;
        trouble->relapses = trouble->latest != 0 && quiet < SEC_PER_DAY ? MIN(trouble->relapses + 1, RELAPSES_TOLD) : 0;
    }
    trouble->latest = now;
    trouble->count += trouble->count < INT32_MAX;
    if (due)
        trouble->told = now;
    return due;
}

bool trouble_note(Trouble *trouble, Event event, Trigger trigger, time_t now) {
    if (event == EVENT_NONE)
        return false;

    /* After the clock was set back. */
    trouble->since = MIN(trouble->since, now);
    trouble->latest = MIN(trouble->latest, now);
    trouble->told = MIN(trouble->told, now);
    return event == EVENT_RECOVERED ? note_good(trouble, trigger, now) : note_bad(trouble, now);
}
