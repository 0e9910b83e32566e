/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* A run or a skip as the reports show it, whether a ledger or the journal told of it. */

#include "query/journal-reader.h"
#include "query/json.h"
#include "state/run.h"

#define NOT_KNOWN (-1)

typedef enum Phase {
    PHASE_ENDED,
    PHASE_SKIPPED,
    PHASE_RUNNING,
    PHASE_WAITING,
    PHASE_LOST, /* it started, and no more is known */
} Phase;

typedef struct HistoryEntry {
    char *job, *user, *id;
    Phase phase;
    Run run; /* its lateness and duration may be NOT_KNOWN */
    Skip reason;
    time_t last_slot;
    int64_t cpu, memory, tries;
} HistoryEntry;

void history_entry_done(HistoryEntry *entry);

HistoryEntry history_entry_from_run(const Job *job, const Run *run, usec_t now);
/* Returns false if the entry tells of no slot. The job's name is the one it had then. */
bool history_entry_from_journal(const Reader *reader, HistoryEntry *ret);

/* When it started, or else its slot. */
usec_t history_entry_time(const HistoryEntry *entry);
bool history_entry_is_failure(const HistoryEntry *entry);

json_t *history_entry_to_json(const HistoryEntry *entry, const Zone *zone);
