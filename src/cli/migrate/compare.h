/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* A host under its old cron and under crontimer, line by line. */

#include "cli/migrate/findings.h"
#include "cli/migrate/predecessor.h"
#include "cli/migrate/reading.h"

typedef enum Fate {
    FATE_SAME,
    FATE_DIFFERS,
    FATE_STARTS, /* the old cron never ran it, so it starts paused */
    FATE_STOPS,
    N_FATES,
} Fate;

typedef struct Entry {
    Fate fate;
    const Job *job; /* ours; NULL for a line that is no job to us */
    const char *path;
    unsigned line;
    const char *text;
    Findings findings;
    /* For an anacrontab job whose work was done without a stamp: the line that did it, if any. */
    bool needs_stamp;
    const Job *stand_in;
} Entry;

typedef struct Comparison {
    Predecessor predecessor;
    Host *host;
    OldHost old;
    bool incomplete; /* some crontab could not be read */
    Entry *entries;  /* by path and line */
    size_t n_entries;
    size_t counts[N_FATES];
    Findings settings;
} Comparison;

Comparison *compare_host(const char *root, Dialect dialect, const Predecessor *predecessor);
void comparison_free(Comparison *comparison);
DEFINE_CLEANUP(Comparison *, comparison_free);

/* report.c */
void comparison_print(const Comparison *comparison, bool all);
void comparison_print_json(const Comparison *comparison);
