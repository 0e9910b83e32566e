/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Questions to the host's systemd-analyze, which alone knows systemd's grammar and its faults. Each is asked once. */

#include "analysis/instants.h"
#include "base/map.h"
#include "schedule/zone.h"

typedef struct Reply Reply;

/* Start from {.root = ...}. */
typedef struct Analyzer {
    const char *root; /* only for its /etc/localtime; may be NULL */
    int error;        /* why the program could not be run; all answers are then failures */
    Map by_question;
    Reply *replies;
} Analyzer;

void analyzer_done(Analyzer *analyzer);

/* As "[WEEKDAYS ]DATE TIME[ ZONE]". -EINVAL if systemd does not take the expression. */
int analyzer_normalize(Analyzer *analyzer, const char *expression, const Zone *host_zone, char **ret);

/* Adds the first `count` times at which it elapses after `after`, each searched from the one before, as by a timer. */
int analyzer_elapses(Analyzer *analyzer, const char *expression, const Zone *zone, time_t after, size_t count,
                     Instants *out);

/* In seconds, rounded up, and no more than DURATION_MAX. */
int analyzer_span(Analyzer *analyzer, const char *text, time_t *ret);
