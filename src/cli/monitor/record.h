/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* A run or a skip as the reports show it, whether a ledger or the journal told of it. */

#include "cli/json.h"
#include "cli/monitor/reader.h"
#include "state/run.h"

#define NOT_KNOWN (-1)

typedef enum Phase {
    PHASE_ENDED,
    PHASE_SKIPPED,
    PHASE_RUNNING,
    PHASE_WAITING,
    PHASE_LOST, /* it started, and no more is known */
} Phase;

typedef struct Record {
    char *job, *user, *id;
    Phase phase;
    Run run; /* its lateness and duration may be NOT_KNOWN */
    Skip reason;
    time_t last_slot;
    int64_t cpu, memory, tries;
} Record;

void record_done(Record *record);

Record record_from_run(const Job *job, const Run *run, usec_t now);
/* Returns false if the entry tells of no slot. The job's name is the one it had then. */
bool record_from_entry(const Reader *reader, Record *ret);

/* When it started, or else its slot. */
usec_t record_time(const Record *record);
bool record_is_failure(const Record *record);

json_t *record_to_json(const Record *record, const Zone *zone);
