/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* What `check` has to say about one crontab. Start from {}. */

#include "crontab/crontab.h"

typedef enum Hint {
    HINT_SKIPPED_TIME,
    HINT_REPEATED_TIME,
    HINT_EITHER_DAY,
    HINT_UNEVEN_STEP,
    HINT_IGNORED_TEXT,
    HINT_BACKWARD_RANGE,
    HINT_EVERY_MINUTE,
    HINT_SHORT_MONTH,
    HINT_BARE_PERCENT,
    HINT_BASH_SYNTAX,
    HINT_PASTED_TEXT,
    HINT_TZ_VARIABLE,
    HINT_UNEXPANDED_VARIABLE,
    HINT_PLAIN_VARIABLE,
    HINT_COMMAND_NOT_FOUND,
    HINT_MISSING_USER,
    HINT_STRAY_USER,
    HINT_NO_COMMAND,
    HINT_IGNORED_FILE,
    HINT_NATIVE_TIMER,
    HINT_BSD_FLAG,
    HINT_MISSPELT_OPTION,
    HINT_NO_MAILER,
    HINT_USER_BUS,
    HINT_STRAY_DROP_IN,
    HINT_DOUBTFUL_SETTING,
    HINT_UNKNOWN_HINT,
    N_HINTS,
} Hint;

const char *hint_to_string(Hint hint);
/* Negative for an unknown id. */
int hint_from_string(const char *id);

/* Their cause and fix belong to the list. */
typedef struct Advice {
    Diagnostic *items;
    size_t n;
} Advice;

void advice_done(Advice *advice);
void advice_add(Advice *advice, Diagnostic diagnostic);

/* These make the `place` of a hint. */
Diagnostic place_in_job(const Job *job, Field field, size_t offset, size_t length);
Diagnostic place_of_field(const Job *job, Field field);
/* `offset` is into job->command, which lacks some backslashes of the line. */
Diagnostic place_in_command(const Job *job, size_t offset, size_t length);

_printf_(5, 6) void advice_hint(Advice *advice, Hint hint, Diagnostic place, const char *fix, const char *format, ...);

/* By line and column. */
void advice_sort(Advice *advice);
