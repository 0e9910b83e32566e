/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <stdio.h>

#include "schedule/syntax.h"

typedef enum Severity {
    SEVERITY_ERROR, /* something that was meant to run does not, or not as written */
    SEVERITY_HINT,
} Severity;

typedef struct Diagnostic {
    Severity severity;
    const char *id; /* of a hint */
    const char *path;
    unsigned line;         /* 0 for the whole file */
    const char *text;      /* that line; may be NULL */
    size_t offset, length; /* bytes into it */
    Field field;
    bool never_fires; /* other crons take the line, and never run it */
    const char *cause, *fix;
} Diagnostic;

/* From 1, in characters. */
unsigned diagnostic_column(const Diagnostic *diagnostic);
/* "file:line:column", or as much of it as there is. Not yet safe for a terminal. */
char *diagnostic_place(const Diagnostic *diagnostic);
/* The place and cause, the line with a caret under the fault, and the fix. */
void diagnostic_print(const Diagnostic *diagnostic, bool colour, FILE *out);
/* One line for the system log, which others may read: without the line, and for a private file without the cause, since
 * that quotes from it. */
char *diagnostic_for_log(const Diagnostic *diagnostic, bool public);
