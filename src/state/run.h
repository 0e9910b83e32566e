/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* What can become of a firing. The ledger, the journal and the reports share these words. */

#include <sys/types.h>

#include "base/clock.h"

typedef enum Trigger {
    TRIGGER_TIMER,
    TRIGGER_CATCH_UP,
    TRIGGER_BOOT,
    TRIGGER_MANUAL,
    TRIGGER_REPEAT,  /* run --slot */
    TRIGGER_CHAINED, /* by the OnSuccess= or OnFailure= of another unit */
    TRIGGER_BACKFILL,
} Trigger;

typedef enum Result {
    RESULT_NONE, /* still going, or there was no run */
    RESULT_SUCCESS,
    RESULT_FAILURE,
    RESULT_SIGNAL,
    RESULT_TIMEOUT,
    RESULT_REPLACED,
    RESULT_STOPPED,
    RESULT_INTERRUPTED, /* the power or the runner went away */
    RESULT_REFUSED,     /* the user is unknown, or PAM or SELinux said no */
    RESULT_OOM,         /* the kernel killed it for want of memory */
    RESULT_IDLE,        /* the test that leads its command was false */
} Result;

typedef enum Skip {
    SKIP_NONE,
    SKIP_NOT_DUE, /* a wake that was for no slot */
    SKIP_DOWNTIME,
    SKIP_MISSED,
    SKIP_CLOCK_STEP,
    SKIP_DEADLINE,
    SKIP_OVERLAP,
    SKIP_SUPERSEDED,
    SKIP_PAUSED,
    SKIP_STOPPED,
    SKIP_REMOVED,
    SKIP_ACCOUNT,
    SKIP_CONDITION,  /* systemd found a condition of the service false */
    SKIP_DEPENDENCY, /* something that the service needs has failed */
    SKIP_EXCEPTED,
    SKIP_ELSEWHERE, /* another host of the fleet has won the slot */
    SKIP_UNCLAIMED, /* the fleet could not be asked */
    SKIP_EARLY,
    SKIP_UNKNOWN,
} Skip;

typedef struct Run {
    time_t slot;    /* of a manual run: when it was asked for */
    unsigned round; /* the count of clock steps, if the slot has come round again; else 0 */
    Trigger trigger;
    pid_t pid;       /* of its supervisor */
    usec_t started;  /* 0 while it waits */
    usec_t lateness; /* from the start that `crontimer next` shows */
    usec_t duration;
    Result result;
    int status;        /* the exit code, or for RESULT_SIGNAL the signal */
    unsigned overlaps; /* earlier runs that were still going at its start */
    /* Of a long run: the process that lasts as long as it does, even if the supervisor is killed. */
    pid_t leader;
    uint64_t leader_birth;
    int64_t turn; /* while it waits for its CRON_LOCK: its place in the queue; else 0 */
} Run;

/* Slots that were not run, from `first` to `last`. */
typedef struct Skipped {
    time_t first, last;
    Skip reason;
} Skipped;

static inline bool trigger_is_scheduled(Trigger trigger) {
    return trigger == TRIGGER_TIMER || trigger == TRIGGER_CATCH_UP || trigger == TRIGGER_BOOT;
}

static inline bool trigger_has_slot(Trigger trigger) {
    return trigger != TRIGGER_MANUAL && trigger != TRIGGER_CHAINED;
}

/* What a person asks for runs even while the job is paused, or cron is stopped. */
static inline bool trigger_obeys_holds(Trigger trigger) {
    return trigger_is_scheduled(trigger) || trigger == TRIGGER_CHAINED;
}

/* Whether a result leaves a failed service. Being stopped or replaced was asked for. */
bool result_is_failure(Result result);

/* Whether somebody asked for the skip, or nothing was lost by it. */
bool skip_is_routine(Skip skip);

/* The status of `crontimer run`, and of a service that fails for the run. */
int run_exit_status(const Run *run);

const char *trigger_to_string(Trigger trigger);
const char *result_to_string(Result result);
const char *skip_to_string(Skip skip);
/* -1 for an unknown word. */
int trigger_from_string(const char *s);
int result_from_string(const char *s);
int skip_from_string(const char *s);

/* For a sentence that goes "skipped: ...". */
const char *skip_describe(Skip skip);
/* "failed with status 3" */
char *run_describe_result(const Run *run);

/* JOB@SLOT, then "+N" for a slot that came round again, or "+manual.PID" or "+chained.PID". */
char *run_id(const char *job_name, const Run *run);

/* The one event by which a run's helpers learn of its end: a line "RESULT STATUS DURATION" on a pipe. Without a whole
 * line, the supervisor has gone first, and the run is interrupted. */
void run_end_write(int fd, const Run *run);
void run_end_read(int fd, Run *run);
