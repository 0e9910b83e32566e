/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The names that jobs had before, from the journal. */

#include "base/map.h"
#include "query/journal-reader.h"

typedef struct Rename Rename;

typedef struct Renames {
    Rename **all; /* newest first */
    size_t n;
    Map oldest_by_name; /* that was given up */
} Renames;

void renames_load(Renames *renames, Reader *reader, usec_t since);
void renames_done(Renames *renames);

/* Has the search match each name that may have been this job's. */
void renames_match(const Renames *renames, Reader *reader, const char *name);
/* What the job that had `name` at that time is called now. */
const char *renames_follow(const Renames *renames, const char *name, usec_t time);
