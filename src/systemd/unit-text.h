/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The unit files of a job. Anyone can read them, so they hold nothing from a private crontab but the schedule and the
 * name. The runner gets the job from the job store, by its name. */

#include "crontab/host.h"
#include "systemd/job-settings.h"
#include "systemd/placement.h"
#include "systemd/plan.h"

/* The first line of each file, by which `apply` knows its own. */
#define UNIT_HEADER "# Written by crontimer-generator from "

#define MAIN_SERVICE "crontimer.service"
/* Starting it has `apply` run once more, even if it is running now. */
#define CHANGED_SERVICE "crontimer-changed.service"
/* The generator always writes this for the mounts that could hold crontabs, after their names. */
#define MOUNT_DROP_IN ".mount.d/crontimer.conf"
#define JOB_SLICE "system-cron.slice"

/* A plain job's service is its runner. That of a job with settings holds only the job, and its timer starts an instance
 * of this template, which is the runner. */
#define RUNNER_TEMPLATE "crontimer@"

/* With these the stub ends a run that Restart= must not try again. */
#define STUB_EXIT_TIMEOUT 142
#define STUB_EXIT_CUT_OFF 138

typedef enum UnitKind {
    UNIT_SERVICE,
    UNIT_TIMER,
    UNIT_DROP_IN, /* of the service; it comes after the admin's */
    UNIT_RUNNER_DROP_IN,
    N_UNIT_KINDS,
} UnitKind;

/* What follows a job's name in each file's path. */
extern const char *const unit_suffixes[N_UNIT_KINDS];
/* The file's path in the generator's directory. */
char *unit_file_of(const char *job_name, UnitKind kind);

typedef struct JobUnits {
    Buffer text[N_UNIT_KINDS]; /* without data where there is no such file */
    bool has_settings;
    Placement placement;
} JobUnits;

/* What all of a host's units depend on. */
typedef struct UnitContext {
    DropIns *drop_ins;
    UnitEntries cron_unit;
    const Zone *host_zone;
    time_t now;
    Placer placer;
} UnitContext;

UnitContext unit_context_load(const char *root, const Host *host);
void unit_context_done(UnitContext *context);

/* Whether it has no settings: none of its own, of a drop-in, or of cron.service. */
bool job_is_plain(const Job *job, const UnitContext *context);

/* Makes the timer, and places the job after those that it was called for before. The second step makes the rest. */
JobUnits job_units_begin(const Job *job, UnitContext *context);
void job_units_finish(JobUnits *units, const Job *job, const UnitContext *context);
void job_units_done(JobUnits *units);

/* A twin is a copy of the service of a job with settings, for a run that finds that service in use. It has no timer. */
JobUnits twin_units_make(const Job *job, const char *job_name, const char *twin_name, const JobSettings *settings);

/* The service as it is without any setting. */
void unit_service_text(const Job *job, Buffer *out);

/* 1 if the job's service is now one with settings, and 0 if it is plain. Fails if there is none, as during a reload. */
int unit_has_runner_beside(const char *job_name);
/* The service that a job's timer starts now, without the suffix. */
char *unit_of_runner(const char *job_name);
/* Whether each start of the runner beside a job queues one of the job's service, which waits until the runner is ready.
 */
bool unit_runner_pulls_service(const char *job_name);

/* Appends free text, such as a description, so that it stays text on one line. Cuts it near `max` bytes. */
void unit_put_text(Buffer *out, const char *text, size_t max);
