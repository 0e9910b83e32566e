/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Job options are variables that hold for the lines below them. Jobs get them in their environment all the same. */

#include "schedule/zone.h"

typedef enum Overlap {
    OVERLAP_ALLOW,
    OVERLAP_WAIT,
    OVERLAP_SKIP,
    OVERLAP_REPLACE,
} Overlap;

typedef enum MailPolicy {
    MAIL_AS_CRON,  /* when there is output */
    MAIL_NONEMPTY, /* when there is output, or the job fails */
    MAIL_FAILURES,
    MAIL_ALWAYS,
} MailPolicy;

/* All zeros are the defaults. */
typedef struct JobOptions {
    const Zone *zone; /* NULL for the host's */
    bool zone_unknown;
    bool fleet, fleet_bad; /* the connection string is a secret, and stays among the variables */
    Overlap overlap;
    uint64_t success[4]; /* exit codes, one bit each */
    time_t deadline, timeout, grace, retry_delay;
    unsigned retries;
    bool persistent, persistent_nicknames, persistent_all, batch;
    const char *lock; /* points at its name in the variable; NULL for none */
    unsigned lock_length, lock_room;
    unsigned random_delay, boot_delay; /* minutes */
    unsigned first_hour, end_hour;     /* no range while end_hour is 0 */
    bool has_preferred_hour;
    unsigned preferred_hour;
    MailPolicy mail;
    bool mail_metadata, no_mail;
    bool has_targets;
    bool has_except; /* the path stays among the variables */
} JobOptions;

typedef struct Option {
    const char *name;
    /* An empty value restores the default. */
    int (*parse)(const char *value, JobOptions *options);
    const char *fix;
    /* The name is common enough that a crontab may use it for something else, so a bad value is no error. */
    bool common_word;
} Option;

/* For NAME=value; NULL if NAME is no option. */
const Option *option_find(const char *assignment);
/* NULL past the last. */
const Option *option_at(size_t index);
/* A bad value gives an error and the default. */
int option_apply(const Option *option, const char *assignment, JobOptions *options);

const char *overlap_to_string(Overlap overlap);
bool options_count_as_success(const JobOptions *options, int exit_code);

/* Whether CRON_EXCEPT takes this value: a path from / or from ~/. */
bool except_value_fits(const char *value);
