/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* A notice in the form that each service takes. A job's text stays text there, and calls on nobody. */

#include "crontab/targets.h"
#include "query/json.h"

typedef struct Wording {
    char **headers;
    char *body;
} Wording;

Wording wording_for(TargetKind kind, const json_t *notice);
void wording_done(Wording *wording);
