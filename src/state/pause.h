/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* A pause is a file with the job's name, which follows the job through a rename. Its owner is who paused it. It is
 * empty, or has lines for its end, its origin and its reason. Past its end it no longer counts. */

#include <sys/types.h>

#include "base/clock.h"

/* In place of a job's name: every job, also those added later. */
#define PAUSE_ALL "all"

typedef enum Pauser {
    PAUSER_NONE,
    PAUSER_USER,
    PAUSER_ROOT,
} Pauser;

#define PAUSE_REASON_MAX 256

typedef struct Pause {
    Pauser by;
    time_t until; /* 0 for no end */
    char reason[PAUSE_REASON_MAX];
} Pause;

extern const char *const pause_directories[2];

/* For these, only the marker of that name counts. `root` may be NULL. */
Pause pause_get(const char *root, const char *name);

static inline bool pause_is_set(const char *name) {
    return pause_get(NULL, name).by != PAUSER_NONE;
}

/* Of a job's own pause and that of all jobs together. */
typedef struct PauseSurvey {
    bool holds;
    bool any_spent; /* pause_forget_spent() has work */
} PauseSurvey;

PauseSurvey pause_survey(const char *name);

static inline bool pause_holds_job(const char *name) {
    return pause_survey(name).holds;
}

/* Replaces any earlier one. A pause on a full, frozen or read-only disk holds until the next boot, with a warning. */
int pause_put(const char *name, const Pause *pause, uid_t uid);
int pause_clear(const char *name);
/* Removes the pauses of the job and of all jobs that are over, which a clock that is set back would else revive. */
void pause_forget_spent(const char *name);
/* The names that have a marker, PAUSE_ALL among them. */
int pause_list(const char *root, char ***ret);

static inline int pause_set(const char *name) {
    return pause_put(name, &(Pause){}, 0);
}

/* Has `systemctl status cron` say whether all jobs are paused. */
void pause_show_on_cron(void);
