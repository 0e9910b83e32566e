/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The rules of other schedulers, a row each. docs/reference/simulate.md gives their sources; foreign-job.h applies
 * them. */

#include "base/dialect.h"
#include "schedule/syntax.h"

/* What becomes of the times that a clock change skips. */
typedef enum SkippedRule {
    SKIPPED_UNDOCUMENTED,
    SKIPPED_LOST,
    SKIPPED_ONE_AT_CHANGE,
    SKIPPED_EACH_AT_CHANGE,
    SKIPPED_SHIFTED, /* the first of them starts late by the length of the change */
} SkippedRule;

typedef enum RepeatedRule {
    REPEATED_UNDOCUMENTED,
    REPEATED_ONCE,
    REPEATED_TWICE,
} RepeatedRule;

typedef struct ChangeRules {
    SkippedRule skipped;
    RepeatedRule repeated;
} ChangeRules;

/* Which schedules count as intervals. */
typedef enum IntervalTest {
    INTERVAL_AS_OURS,
    INTERVAL_STAR,          /* the minute or hour field starts with "*" */
    INTERVAL_STAR_OR_RANGE, /* either holds a "*" or a range */
    INTERVAL_HOURLY,        /* one minute of every hour */
} IntervalTest;

/* Whether a date needs both day fields, or one. */
typedef enum DayRule {
    DAYS_AS_OURS,
    DAYS_BOTH,
    DAYS_EITHER_UNLESS_FULL, /* unless the day of month is "*", or every day of the week is there */
    DAYS_EITHER_UNLESS_BARE_STAR,
} DayRule;

typedef enum ZoneRule {
    ZONE_OF_JOB,
    ZONE_OF_HOST,
    /* It follows CRON_TZ, but cares only for the host's clock changes. */
    ZONE_OF_JOB_ON_HOST_CLOCK,
} ZoneRule;

typedef enum SevenRule {
    SEVEN_IS_SUNDAY,
    SEVEN_REFUSED,
    SEVEN_IS_EVERY_DAY,
} SevenRule;

typedef struct Scheduler {
    const char *name; /* for --as */
    const char *title;
    ChangeRules fixed, interval;
    IntervalTest interval_test;
    DayRule days;
    ZoneRule zone;
    SevenRule seven;
    Quirk refuses;       /* forms with which the line never runs */
    Quirk unpredictable; /* forms with which its starts cannot be told */
    Quirk empty;         /* forms of a list item that match nothing */
    bool tilde_ends_field;
    bool relative_days_stand_alone; /* what it makes of L or W in a list is not known */
    bool days_step_from_zero;
    bool draws_random_delay;
} Scheduler;

/* Ends with a row without a name. */
extern const Scheduler schedulers[];

/* NULL for an unknown name. */
const Scheduler *scheduler_find(const char *name);
const Scheduler *scheduler_of_dialect(Dialect dialect);
