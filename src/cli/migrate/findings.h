/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Sentences that say what differs, each with an id for scripts. */

#include "base/alloc.h"

typedef struct Finding {
    const char *id;
    char *text;
} Finding;

typedef struct Findings {
    Finding *items;
    size_t n;
} Findings;

#define findings_add(findings, id, ...) \
    ARRAY_APPEND((findings)->items, (findings)->n, ((Finding){id, xasprintf(__VA_ARGS__)}))

static inline void findings_done(Findings *findings) {
    FOREACH_ARRAY(finding, findings->items, findings->n)
        free(finding->text);
    free(findings->items);
}
