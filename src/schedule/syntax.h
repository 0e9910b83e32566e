/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* What reading a schedule tells besides the schedule. */

#include "base/macro.h"

typedef enum Field {
    FIELD_MINUTE,
    FIELD_HOUR,
    FIELD_DAY,
    FIELD_MONTH,
    FIELD_WEEKDAY,
    N_FIELDS,
    /* Other parts of a line, for errors. */
    FIELD_NICKNAME = N_FIELDS,
    FIELD_USER,
    FIELD_COMMAND,
    FIELD_VARIABLE,
    FIELD_NONE,
} Field;

/* Forms that some cron ignores, misreads or reads in a way that surprises. Hints and the migration report are built
 * on them. */
typedef enum Quirk {
    QUIRK_IGNORED_TEXT = 1 << 0,      /* "1.5": Debian drops the rest of the field */
    QUIRK_BACKWARD_RANGE = 1 << 1,    /* "22-2" matches nothing */
    QUIRK_UNEVEN_STEP = 1 << 2,       /* a step from "*" that does not divide the field */
    QUIRK_END_OUT_OF_BOUNDS = 1 << 3, /* "0-60/7": only cronie takes it */
    QUIRK_RANGE_TO_SUNDAY = 1 << 4,   /* "fri-sun" */
    QUIRK_LONG_NAME = 1 << 5,         /* "monday" */
    QUIRK_RANDOM = 1 << 6,            /* "0~30" */
    QUIRK_NICKNAME_CASE = 1 << 7,     /* "@Daily" */
    QUIRK_OTHER_NICKNAME = 1 << 8,    /* "@every", "@300" and systemd-cron's */
    QUIRK_ODD_BLANK = 1 << 9,         /* a no-break space between fields */
    QUIRK_LEADING_DASH = 1 << 10,
    QUIRK_MAIL_FLAG = 1 << 11, /* "-n" */
    QUIRK_CRLF = 1 << 12,
    QUIRK_BOM = 1 << 13,
    QUIRK_UTF16 = 1 << 14,
    QUIRK_NO_FINAL_NEWLINE = 1 << 15,
    QUIRK_LAST_DAY = 1 << 16,        /* "L" and "5L" */
    QUIRK_BEFORE_LAST_DAY = 1 << 17, /* "L-3" */
    QUIRK_NEAREST_WEEKDAY = 1 << 18, /* "15W" */
    QUIRK_BOTH_DAYS = 1 << 19,       /* "+fri" */
} Quirk;

#define QUIRKS_OF_RELATIVE_DAYS (QUIRK_LAST_DAY | QUIRK_BEFORE_LAST_DAY | QUIRK_NEAREST_WEEKDAY)
/* Neither Debian's cron nor cronie takes any of these. */
#define QUIRKS_OF_DAY_FORMS (QUIRKS_OF_RELATIVE_DAYS | QUIRK_BOTH_DAYS)

typedef struct SyntaxError {
    Field field;
    size_t offset, length; /* bytes into the text that was read */
    bool never_fires;      /* the text is well-formed, but no date matches it */
    char cause[200];
    char fix[200];
} SyntaxError;

/* Returns -EINVAL. */
_printf_(6, 7) int syntax_error(SyntaxError *error, Field field, size_t offset, size_t length, const char *fix,
                                const char *format, ...);

/* Separators are blanks and the no-break spaces that come with text from web pages. */
const char *skip_separators(const char *s);
const char *skip_word(const char *s);
