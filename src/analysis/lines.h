/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* A crontab line by line, for what its jobs do not hold: comments, and where each variable is set. */

#include "analysis/advice.h"

typedef struct Line {
    const char *text;
    uint64_t silenced; /* a bit for each Hint */
} Line;

typedef struct Lines {
    const Crontab *crontab;
    char *copy;
    Line *items; /* the first is line 1 */
    size_t n;
    uint64_t silenced; /* in the whole file */
} Lines;

/* Reads the comments that silence hints, and reports an id in one that does not exist. */
Lines lines_of_crontab(const Crontab *crontab, Advice *advice);
void lines_done(Lines *lines);

bool lines_silence(const Lines *lines, const Diagnostic *diagnostic);

/* `at` points into the line. */
Diagnostic place_in_line(const Lines *lines, const Line *line, const char *at, size_t length);
