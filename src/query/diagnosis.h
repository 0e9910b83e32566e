/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* What `status` can find. A problem needs someone's attention; a note only explains why something did not run. */

#include "query/overview.h"

typedef enum Kind {
    KIND_MISSED,
    KIND_LATE,
    KIND_FAILED,
    KIND_STUCK,
    KIND_OVERLAPPING,
    KIND_DOUBLED,
    KIND_INTERRUPTED,
    KIND_VANISHED,
    KIND_NOT_LOADED,
    KIND_STOPPED,
    KIND_MASKED,
    KIND_DAMAGED,
    KIND_DROP_IN,
    KIND_UNDELIVERED,
    KIND_EXCEPT_FILE,
    KIND_UNCLAIMED,
    KIND_SILENT,
    KIND_DISAGREEING,
    N_PROBLEM_KINDS,
    KIND_DOWNTIME = N_PROBLEM_KINDS,
    KIND_SKIPPED,
    KIND_PAUSED,
    KIND_REMOVED,
    KIND_IGNORED,
    KIND_IDLE,
    N_KINDS,
} Kind;

const char *kind_to_string(Kind kind);

typedef struct Diagnosis {
    json_t *problems, *notes;
} Diagnosis;

/* Where a finding is. All of it may be missing. */
typedef struct Place {
    const char *job, *file;
    unsigned line;
} Place;

static inline Place place_of(const Job *job) {
    return (Place){job->name, job->source.path, job->line};
}

/* In `advice`, which may be NULL, the word JOB stands for the job's name. */
_printf_(5, 6) void diagnosis_add(Diagnosis *diagnosis, Kind kind, Place place, const char *advice, const char *format,
                                  ...);

/* Compares one job's schedule with its ledger. It looks at nothing but its arguments. */
void diagnose_job(Diagnosis *diagnosis, const Overview *overview, const Standing *standing);
/* Looks at the service, the crontabs and the newest journal records. */
void diagnose_host(Diagnosis *diagnosis, const Overview *overview, const Viewer *viewer);
