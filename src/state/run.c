/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <inttypes.h>
#include <signal.h>

#include "base/alloc.h"
#include "base/exit-status.h"
#include "base/fs.h"
#include "base/text.h"
#include "state/run.h"

#define EXIT_TIMEOUT 124 /* as timeout(1) */
#define END_LINE_MAX 100

static const char *const trigger_names[] = {
    [TRIGGER_TIMER] = "timer",       [TRIGGER_CATCH_UP] = "catch-up", [TRIGGER_BOOT] = "boot",
    [TRIGGER_MANUAL] = "manual",     [TRIGGER_REPEAT] = "repeat",     [TRIGGER_CHAINED] = "chained",
    [TRIGGER_BACKFILL] = "backfill",
};

static const char *const result_names[] = {
    [RESULT_NONE] = "none",       [RESULT_SUCCESS] = "success",
    [RESULT_FAILURE] = "failure", [RESULT_SIGNAL] = "signal",
    [RESULT_TIMEOUT] = "timeout", [RESULT_REPLACED] = "replaced",
    [RESULT_STOPPED] = "stopped", [RESULT_INTERRUPTED] = "interrupted",
    [RESULT_REFUSED] = "refused", [RESULT_OOM] = "oom-kill",
    [RESULT_IDLE] = "idle",
};

static const char *const skip_names[] = {
    [SKIP_NONE] = "none",           [SKIP_NOT_DUE] = "not-due",       [SKIP_DOWNTIME] = "downtime",
    [SKIP_MISSED] = "missed",       [SKIP_CLOCK_STEP] = "clock-step", [SKIP_DEADLINE] = "deadline",
    [SKIP_OVERLAP] = "overlap",     [SKIP_SUPERSEDED] = "superseded", [SKIP_PAUSED] = "paused",
    [SKIP_STOPPED] = "stopped",     [SKIP_REMOVED] = "removed",       [SKIP_ACCOUNT] = "account",
    [SKIP_CONDITION] = "condition", [SKIP_DEPENDENCY] = "dependency", [SKIP_EXCEPTED] = "excepted",
    [SKIP_ELSEWHERE] = "elsewhere", [SKIP_UNCLAIMED] = "unclaimed",   [SKIP_EARLY] = "early",
    [SKIP_UNKNOWN] = "unknown",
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
    return result != RESULT_NONE && result != RESULT_SUCCESS && result != RESULT_IDLE && result != RESULT_REPLACED &&
           result != RESULT_STOPPED;
}

bool skip_is_routine(Skip skip) {
    return skip == SKIP_NOT_DUE || skip == SKIP_PAUSED || skip == SKIP_STOPPED || skip == SKIP_DOWNTIME ||
           skip == SKIP_CONDITION || skip == SKIP_EXCEPTED || skip == SKIP_ELSEWHERE;
}

int run_exit_status(const Run *run) {
    switch (run->result) {
    case RESULT_SUCCESS:
    case RESULT_IDLE:
        return EXIT_SUCCESS;
    case RESULT_FAILURE:
        return run->status;
    case RESULT_SIGNAL:
        return 128 + run->status;
    case RESULT_OOM:
        return 128 + SIGKILL;
    case RESULT_TIMEOUT:
        return EXIT_TIMEOUT;
    case RESULT_REPLACED:
    case RESULT_STOPPED:
        return 128 + SIGTERM;
    default:
        return EXIT_NOT_RUN;
    }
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
        [SKIP_EXCEPTED] = "its date is in the file that CRON_EXCEPT names",
        [SKIP_ELSEWHERE] = "the fleet gave the slot to another host",
        [SKIP_UNCLAIMED] = "the slot could not be claimed from the fleet",
        [SKIP_EARLY] = "this host's clock is ahead of the fleet's database",
        [SKIP_UNKNOWN] = "the fleet's database cannot tell whether it has run",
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
        [RESULT_IDLE] = "stopped at its leading test",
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

void run_end_write(int fd, const Run *run) {
    (void)dprintf(fd, "%s %i %" PRIi64 "\n", result_to_string(run->result), run->status, run->duration);
}

void run_end_read(int fd, Run *run) {
    _cleanup_(buffer_done) Buffer line = {};
    uint64_t status, duration;
    char *state = NULL;

    run->result = RESULT_INTERRUPTED;
    if (read_all(fd, END_LINE_MAX, &line) < 0 || !endswith(line.data, "\n"))
        return;

    int result = result_from_string(strtok_r(line.data, " \n", &state) ?: "");
    if (result <= RESULT_NONE || parse_unsigned(strtok_r(NULL, " \n", &state) ?: "", INT32_MAX, &status) < 0 ||
        parse_unsigned(strtok_r(NULL, "\n", &state) ?: "0", INT64_MAX, &duration) < 0)
        return;
    run->result = (Result)result;
    run->status = (int)status;
    run->duration = (usec_t)duration;
}
