/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* What runs have printed, from the journal. All of one answer shares one limit. Start with `root` alone. */

#include "base/users.h"
#include "query/history-entry.h"

typedef struct Transcripts {
    const char *root;
    Users users;
    size_t size;
} Transcripts;

void transcripts_done(Transcripts *transcripts);

/* Sets "output" and "output_cut" in `run`, unless it did not start or its user is gone. */
void transcript_add(Transcripts *transcripts, Reader *reader, const HistoryEntry *entry, json_t *run);
