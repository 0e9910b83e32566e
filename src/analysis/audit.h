/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* One timer that is not ours: its faults at clock changes, and the drop-in that mends them, which is called its fix. */

#include "analysis/forecast.h"
#include "analysis/host-timers.h"

typedef struct Auditor {
    HostTimers timers;
    Analyzer analyzer;
    const Zone *zone;
    time_t now;
} Auditor;

typedef struct Audit {
    char *name, *path;
    bool ours;
    bool masked;
    char **calendars; /* its author's OnCalendar= values that are in force */
    char *trouble;    /* why it cannot be judged, as a sentence; or NULL */
    Forecast forecast;

    char **old_fixes; /* the paths of those that it has */
    bool misfit;      /* they add a start that is not asked for, lack one, or have no effect */

    /* What --fix would do: remove the old fixes, and write this one if there is one. */
    bool mendable;
    char *fix_path, *fix_text;
    time_t fix_begins;
    Forecast remaining; /* after that */
} Audit;

/* -ENOENT if there is no such timer, or if it is masked. `audit` needs audit_done() in any case. */
int audit_timer(Auditor *auditor, const char *name, Audit *audit);
void audit_done(Audit *audit);

static inline bool audit_is_clean(const Audit *audit) {
    return !audit->trouble && !audit->misfit && audit->forecast.n == 0;
}

static inline bool audit_has_work(const Audit *audit) {
    return !audit->trouble && (audit->mendable || audit->misfit);
}

/* Does that work on the files. It reloads nothing. */
int audit_apply_fix(const Auditor *auditor, const Audit *audit);
