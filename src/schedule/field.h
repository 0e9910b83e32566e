/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The grammar of one of the five time fields. */

#include "base/dialect.h"
#include "schedule/calendar.h"
#include "schedule/syntax.h"

typedef struct FieldValue {
    uint64_t values; /* bit N is the value N; Sunday is 0 */
    RelativeDays relative;
    bool star; /* the field starts with "*" */
    Quirk quirks;
} FieldValue;

const char *field_to_string(Field field);

/* For Quartz's "5#3" and the like: what to write here. False if the `length` bytes at `item` are not of that form. */
bool field_advice_on_nth_weekday(const char *item, size_t length, char *out, size_t size);

/* Reads the word at text + offset. `seed` settles "~". */
int field_parse(Field field, const char *text, size_t offset, Dialect dialect, uint64_t seed, FieldValue *ret,
                SyntaxError *error);
