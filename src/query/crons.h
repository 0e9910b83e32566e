/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The crons that we can take over from, and which of them a host has. */

#include "base/clock.h"
#include "base/dialect.h"

#define ANACRON_PROGRAM "/usr/sbin/anacron"

typedef enum CronKind {
    CRON_DEBIAN,
    CRON_CRONIE,
    CRON_SYSTEMD,
} CronKind;

typedef struct Cron {
    CronKind kind;
    const char *name; /* also of its package */
    Dialect dialect;  /* the nearest one */
    const char *unit;
    const char *watcher;  /* a unit that outlives the first; may be NULL */
    const char *sign;     /* a regular file while it is installed */
    const char *settings; /* stays when the package is removed; may be NULL */
    const char *flags_variable;
    const char *boot_marker;
    /* Seconds into a minute: it starts that minute's jobs no sooner than the first, and by the second. */
    time_t earliest, latest;
} Cron;

/* Ends with a row without a name. */
extern const Cron crons[];

/* Each returns NULL if there is none. */
const Cron *cron_by_name(const char *root, const char *name);
const Cron *cron_installed(const char *root);
/* A cron that was removed but not purged. */
const Cron *cron_by_leftovers(const char *root);

const Cron *cron_of_dialect(Dialect dialect);
bool anacron_is_installed(const char *root);
