/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The forms that a setting's value can take. systemd ignores a value that it cannot read, and would run the job without
 * it. So each form is a subset of what systemd takes, and the rest is refused. */

#include "base/macro.h"

typedef enum FormFlags {
    FORM_LIST = 1 << 0,       /* of items, with blanks between them */
    FORM_QUOTES = 1 << 1,     /* an item may stand in quotes */
    FORM_INVERTIBLE = 1 << 2, /* "~" may come first */
    FORM_SPECIFIERS = 1 << 3, /* systemd replaces %h and the like */
    FORM_BOOLEAN = 1 << 4,    /* yes or no may stand for the whole */
    FORM_EMPTY = 1 << 5,      /* no value at all has a meaning */
    FORM_PATHS = 1 << 6,
    FORM_COMMAND = 1 << 7,  /* the form is that of the first item; any arguments follow */
    FORM_INVERTED = 1 << 8, /* "~" must come first */
} FormFlags;

/* An item is good if it is one of the words, is in the range, matches the pattern, or is known to the function. */
typedef struct Form {
    const char *fix;
    const char *words;
    int min, max;        /* no range if they are equal */
    const char *pattern; /* an extended regular expression, for the whole item */
    bool (*knows)(const char *item);
    const char *except; /* a pattern that no item may match */
    FormFlags flags;
} Form;

bool form_takes(const Form *form, const char *value);

bool is_capability(const char *name);
bool is_address_family(const char *name);
bool is_signal(const char *name);
bool is_error_name(const char *name);
/* A call or a group of them. */
bool is_system_call(const char *name);
/* The same, perhaps with a colon and what the call then does. */
bool is_system_call_rule(const char *rule);
bool is_address_range(const char *text);
/* 3 or 0-3. */
bool is_cpu_range(const char *text);
/* LIMIT or SOFT:HARD, in the order of size. */
bool is_count_limit(const char *text);
bool is_size_limit(const char *text);
bool is_time_limit(const char *text);
