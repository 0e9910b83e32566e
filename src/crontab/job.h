/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* One line of a crontab, with all that holds for it. Units, tables, JSON and the runner are views of this. */

#include <sys/types.h>

#include "crontab/options.h"
#include "schedule/parse.h"

typedef enum Format {
    FORMAT_USER,
    FORMAT_SYSTEM, /* with a user column */
    FORMAT_ANACRON,
} Format;

/* What a job knows of its file. */
typedef struct Source {
    const char *path; /* as the host sees it, without any --root */
    Format format;
    Dialect dialect;
    uid_t owner;
    const char *selinux_label; /* of the file as it was read; NULL if it has none */
    bool public;               /* everyone can read it */
} Source;

/* The strings belong to the Crontab or StoredJob that holds the job. */
typedef struct Job {
    Source source;
    unsigned line;
    const char *name;  /* of its units, without a suffix */
    const char *label; /* from a "# name:" comment, or anacron's identifier; may be NULL */
    const char *user;
    const char *schedule_text;
    const char *command; /* what the shell gets */
    const char *input;   /* may be NULL */
    char *const *variables;
    char *const *settings; /* of its service, as valid KEY=VALUE; NULL if there are none */
    uint64_t seed;
    Quirk quirks;

    /* From job_resolve(). */
    JobOptions options;
    Schedule schedule;
    ScheduleSyntax syntax;
    const Zone *zone;

    /* The line as written, for messages. NULL in a stored job. */
    const char *text;
    size_t schedule_offset, command_offset;
} Job;

const char *format_to_string(Format format);
int format_from_string(const char *s, Format *ret);

/* Works out the schedule and zone from `schedule_text`, `options` and `seed`. */
int job_resolve(Job *job, const Zone *host_zone, SyntaxError *error);

static inline int job_next(const Job *job, time_t after, time_t *ret) {
    return schedule_next(&job->schedule, job->zone, after, ret);
}

static inline int job_previous(const Job *job, time_t t, time_t *ret) {
    return schedule_previous(&job->schedule, job->zone, t, ret);
}

/* The local day, counted from 1970. */
static inline int64_t job_day(const Job *job, time_t t) {
    return floor_div(zone_wall(job->zone, t), SEC_PER_DAY);
}

#define ADMIN_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

/* PATH, if the crontab sets none. */
static inline const char *job_default_path(const Job *job) {
    return job->source.format == FORMAT_ANACRON ? ADMIN_PATH : dialect_default_path(job->source.dialect);
}

/* The schedule with single spaces between its words. */
char *job_schedule_words(const Job *job);
