/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* What runs have printed, from the journal. All of one answer shares one limit. Start from {}. */

#include "cli/monitor/record.h"
#include "cli/users.h"

typedef struct Transcripts {
    Users users;
    size_t size;
} Transcripts;

void transcripts_done(Transcripts *transcripts);

/* Sets "output" and "output_cut" in `run`, unless it did not start or its user is gone. */
void transcript_add(Transcripts *transcripts, Reader *reader, const Record *record, json_t *run);
