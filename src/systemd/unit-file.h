/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Reads unit files and drop-ins, by systemd.syntax(7). */

#include "systemd/drop-ins.h"

typedef struct UnitEntry {
    char *section; /* without brackets; empty above the first */
    char *key;
    char *value; /* NULL for a line without "=", which systemd ignores; `key` is then the line */
    char *path;
    unsigned line; /* on which it starts; 0 for a link in UNIT.wants and the like */
    bool type_wide;
} UnitEntry;

typedef struct UnitEntries {
    UnitEntry *items;
    size_t n;
} UnitEntries;

void unit_entries_done(UnitEntries *entries);

/* Appends. `path` is only noted. */
void unit_entries_parse(UnitEntries *entries, const char *text, const char *path);
/* Appends what all the drop-ins say, a link as Wants=UNIT or the like. Goes on past a file that it cannot read, and
 * returns the first such error. */
int unit_entries_read(UnitEntries *entries, const UnitDropIns *drop_ins);

/* Appends the settings above the job's line, with that line as their place. */
void unit_entries_add_settings(UnitEntries *entries, const Job *job);
/* All settings of a job in the order in which they apply: the crontab's, then those of drop-ins that are not type-wide.
 * Fails as unit_entries_read() does. */
int unit_entries_of_job(UnitEntries *entries, const Job *job, const DropIns *index, const char *type);

/* The last assignment of that key, or NULL. */
const UnitEntry *unit_entries_last(const UnitEntries *entries, const char *section, const char *key);
