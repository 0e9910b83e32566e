/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "state/run.h"
#include "base/alloc.h"
#include "base/text.h"

static const char *const trigger_names[] = {
    [TRIGGER_TIMER] = "timer",   [TRIGGER_CATCH_UP] = "catch-up", [TRIGGER_BOOT] = "boot",
    [TRIGGER_MANUAL] = "manual", [TRIGGER_REPEAT] = "repeat",     [TRIGGER_CHAINED] = "chained",
};

static const char *const result_names[] = {
    [RESULT_NONE] = "none",       [RESULT_SUCCESS] = "success",         [RESULT_FAILURE] = "failure",
    [RESULT_SIGNAL] = "signal",   [RESULT_TIMEOUT] = "timeout",         [RESULT_REPLACED] = "replaced",
    [RESULT_STOPPED] = "stopped", [RESULT_INTERRUPTED] = "interrupted", [RESULT_REFUSED] = "refused",
    [RESULT_OOM] = "oom-kill",
};

static const char *const skip_names[] = {
    [SKIP_NONE] = "none",           [SKIP_NOT_DUE] = "not-due",       [SKIP_DOWNTIME] = "downtime",
    [SKIP_MISSED] = "missed",       [SKIP_CLOCK_STEP] = "clock-step", [SKIP_DEADLINE] = "deadline",
    [SKIP_OVERLAP] = "overlap",     [SKIP_SUPERSEDED] = "superseded", [SKIP_PAUSED] = "paused",
    [SKIP_STOPPED] = "stopped",     [SKIP_REMOVED] = "removed",       [SKIP_ACCOUNT] = "account",
    [SKIP_CONDITION] = "condition", [SKIP_DEPENDENCY] = "dependency",
};

#define DEFINE_NAMES(prefix, type) \
    const char *prefix##_to_string(type prefix) { \
        return prefix##_names[prefix]; \
    } \
    int prefix##_from_string(const char *s) { \
        return name_lookup(prefix##_names, ELEMENTSOF(prefix##_names), s); \
    }

DEFINE_NAMES(trigger, Trigger)
DEFINE_NAMES(result, Result)
DEFINE_NAMES(skip, Skip)

bool result_is_failure(Result result) {
    return result != RESULT_NONE && result != RESULT_SUCCESS && result != RESULT_REPLACED && result != RESULT_STOPPED;
}

const char *skip_describe(Skip skip) {
    static const char *const descriptions[] = {
        [SKIP_NONE] = "",
        [SKIP_NOT_DUE] = "the timer fired, but no slot was due",
        [SKIP_DOWNTIME] = "the machine was down",
        [SKIP_MISSED] = "the timer did not start the job in time",
        [SKIP_CLOCK_STEP] = "the clock was stepped, or the machine slept",
        [SKIP_DEADLINE] = "it was later than CRON_DEADLINE allows",
        [SKIP_OVERLAP] = "an earlier run was still going",
        [SKIP_SUPERSEDED] = "a newer slot took its place in the wait",
        [SKIP_PAUSED] = "the job was paused",
        [SKIP_STOPPED] = "cron or the job's service was stopped or masked",
        [SKIP_REMOVED] = "the job was removed",
        [SKIP_ACCOUNT] = "the job's user may not run it",
        [SKIP_CONDITION] = "a condition of the job's service was not met",
        [SKIP_DEPENDENCY] = "something that the job's service needs has failed",
    };
    return descriptions[skip];
}

char *run_describe_result(const Run *run) {
    static const char *const descriptions[] = {
        [RESULT_NONE] = "is still going",
        [RESULT_SUCCESS] = "succeeded",
        [RESULT_TIMEOUT] = "was ended by its time limit",
        [RESULT_REPLACED] = "was replaced by a newer run",
        [RESULT_STOPPED] = "was stopped",
        [RESULT_INTERRUPTED] = "was interrupted",
        [RESULT_REFUSED] = "was refused for its user",
        [RESULT_OOM] = "was killed for want of memory",
    };

    if (run->result == RESULT_FAILURE)
        return xasprintf("failed with status %i", run->status);
    if (run->result == RESULT_SIGNAL)
        return xasprintf("was killed by signal %i (%s)", run->status, strsignal(run->status));
    return xstrdup(descriptions[run->result]);
}

char *run_id(const char *job_name, const Run *run) {
    TimeText slot = format_utc(run->slot);

    if (!trigger_has_slot(run->trigger))
        return xasprintf("%s@%s+%s.%i", job_name, slot.text, trigger_to_string(run->trigger), run->pid);
    if (run->round > 0)
        return xasprintf("%s@%s+%u", job_name, slot.text, run->round);
    return xasprintf("%s@%s", job_name, slot.text);
}
