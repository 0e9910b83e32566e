/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* A job as a timer and a service that need nothing but systemd. No gate stands behind such a timer, so it must elapse
 * at the job's starts and at no other time. */

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/strv.h"
#include "crontab/host.h"
#include "systemd/unit-file.h"

typedef struct Pair {
    const Job *job;
    Buffer timer, service;
    char **losses; /* what the pair does not do, a sentence each */
} Pair;

void pair_done(Pair *pair);
#define pair_loses(pair, ...) strv_consume(&(pair)->losses, xasprintf(__VA_ARGS__))

typedef struct ZoneChanges ZoneChanges;

typedef struct Target {
    const Host *host;
    const DropIns *drop_ins;
    bool user_manager;
    bool has_locale;  /* the host names one, which Debian's cron reads through PAM */
    bool owner_given; /* for the jobs of a user crontab */
    ZoneChanges *changes;
} Target;

void target_done(Target *target);

/* Not the job's own name, whose units crontimer starts and stops. */
const char *export_name(const Job *job);

void export_timer(Target *target, const Job *job, Pair *pair);
/* False if systemd would not take the user's name. */
bool export_service(const Target *target, const Job *job, const UnitEntries *settings, Pair *pair);
/* Appends those of the timer's drop-ins that work on the job's own timer. */
void export_timer_drop_ins(const UnitEntries *entries, Pair *pair);

/* Whether the timer wakes the service each day, which then has to see if it is due. */
static inline bool export_counts_days(const Schedule *schedule) {
    return schedule->class == SCHEDULE_PERIODIC && schedule->period_months == 0 && schedule->period_days > 1 &&
           schedule->period_days != 7;
}
