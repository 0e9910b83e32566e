/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* NULL-terminated lists of strings. NULL is the empty list. */

#include "base/macro.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define STRV_FOREACH(item, list) for (typeof((list)[0]) *item = (list); item && *item; item++)

void strv_free(char **list);
DEFINE_CLEANUP(char **, strv_free);

size_t strv_length(char *const *list);
/* Takes over `s`. Walks the list, so use ARRAY_APPEND() for long ones. */
void strv_consume(char ***list, char *s);
/* Likewise, with a copy of each word. */
void strv_extend(char ***list, const char *const *words);

/* For lists of NAME=value. */
const char *env_get(char *const *env, const char *name);
/* The index of the entry with the same name as `assignment`, or the list's length. */
size_t env_find(char *const *env, const char *assignment);
void env_put(char ***env, const char *assignment);
void env_set(char ***env, const char *name, const char *value);
