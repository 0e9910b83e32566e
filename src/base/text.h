/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <string.h>
#include <strings.h>

#include "base/buffer.h"

#define BLANKS " \t"
#define DIGITS "0123456789"
#define LOWERCASE "abcdefghijklmnopqrstuvwxyz"
#define LETTERS LOWERCASE "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define ALPHANUMERICAL LETTERS DIGITS

static inline bool streq(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

static inline bool streq_ptr(const char *a, const char *b) {
    return a && b ? streq(a, b) : a == b;
}

static inline bool isempty(const char *s) {
    return !s || !*s;
}

static inline bool in_charset(const char *s, const char *charset) {
    return s[strspn(s, charset)] == '\0';
}

/* In ASCII, whatever the locale. strspn() builds a table on each call for a set this large. */
static inline bool is_alphanumerical(char c) {
    return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

static inline const char *skip_blanks(const char *s) {
    return s + strspn(s, BLANKS);
}

/* Returns what follows the prefix, or NULL. */
static inline const char *startswith(const char *s, const char *prefix) {
    size_t n = strlen(prefix);
    return strncmp(s, prefix, n) == 0 ? s + n : NULL;
}

/* The list ends with NULL. */
__attribute__((sentinel, returns_nonnull)) char *text_join(const char *first, ...);

/* Returns where the suffix starts, or NULL. */
const char *endswith(const char *s, const char *suffix);

/* Whether `word` is one of the space-separated `words`. */
bool word_in(const char *word, const char *words);

/* The index of `s` in a table of names that may have holes, or -1. */
int name_lookup(const char *const *names, size_t n, const char *s);

size_t length_without_trailing_blanks(const char *s, size_t n);

/* Decimal digits only. */
int parse_unsigned(const char *s, uint64_t max, uint64_t *ret);

/* 1, 0 or -EINVAL, for the words that systemd takes. */
int parse_boolean(const char *s);

/* Valid UTF-8 on one line: a tab becomes a space; controls, direction overrides and stray bytes become \xNN. */
char *text_printable(const char *s);

/* The same for any bytes, but newlines and tabs are kept. */
void text_put_printable_lines(Buffer *out, const char *data, size_t size);
