/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* What next, explain and simulate look at: a schedule or a file, in a zone, from an instant. */

#include "cli/input.h"

typedef struct Subject {
    const char *file, *format, *zone, *from;
} Subject;

#define FILE_FLAG(variable) \
    { "file", 'f', "FILE", "Read a crontab; - is standard input", .value = &(variable) }
#define FROM_FLAG(variable) \
    { "from", 0, "TIME", "Look ahead from TIME", .value = &(variable) }
#define SUBJECT_FLAGS(subject) \
    FILE_FLAG((subject).file), FORMAT_FLAG((subject).format), ZONE_FLAG((subject).zone), FROM_FLAG((subject).from)

/* A host without crontabs, whose `now` is --from. These return an exit status. The caller frees the host
 * even after a failure. */
int subject_host(const Subject *subject, Host **ret);
/* The same, with the file or else the one operand. */
int subject_load(const Subject *subject, int n_operands, char **operands, Host **ret);
