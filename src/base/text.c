/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <stdio.h>

#include "base/alloc.h"
#include "base/printable.h"
#include "base/text.h"

char *text_join(const char *first, ...) {
    va_list arguments;
    size_t size = 1;

    va_start(arguments, first);
    for (const char *s = first; s; s = va_arg(arguments, const char *))
        size += strlen(s);
    va_end(arguments);

    char *joined = must_allocate(malloc(size)), *end = joined;
    va_start(arguments, first);
    for (const char *s = first; s; s = va_arg(arguments, const char *))
        end = stpcpy(end, s);
    va_end(arguments);
    return joined;
}

const char *endswith(const char *s, const char *suffix) {
    size_t n = strlen(s), m = strlen(suffix);

    return n >= m && streq(s + n - m, suffix) ? s + n - m : NULL;
}

bool word_in(const char *word, const char *words) {
    size_t n = strlen(word);

    if (n == 0 || strchr(word, ' '))
        return false;
    for (const char *p = words; (p = strstr(p, word)); p++)
        if ((p == words || p[-1] == ' ') && (p[n] == ' ' || p[n] == '\0'))
            return true;
    return false;
}

int name_lookup(const char *const *names, size_t n, const char *s) {
    for (size_t i = 0; i < n; i++)
        if (streq_ptr(names[i], s))
            return (int)i;
    return -1;
}

size_t length_without_trailing_blanks(const char *s, size_t n) {
    while (n > 0 && (s[n - 1] == ' ' || s[n - 1] == '\t'))
        n--;
    return n;
}

int parse_unsigned(const char *s, uint64_t max, uint64_t *ret) {
    if (isempty(s) || !in_charset(s, DIGITS))
        return -EINVAL;

    errno = 0;
    unsigned long long value = strtoull(s, NULL, 10);
    if (errno != 0 || value > max)
        return -ERANGE;
    *ret = value;
    return 0;
}

int parse_boolean(const char *s) {
    static const char *const words[] = {"0", "1", "no", "yes", "n", "y", "false", "true", "off", "on"};

    for (size_t i = 0; i < ELEMENTSOF(words); i++)
        if (strcasecmp(s, words[i]) == 0)
            return (int)(i % 2);
    return -EINVAL;
}

char *text_printable(const char *s) {
    size_t size = strlen(s) * 4 + 8;

    return text_printable_into(s, xcalloc(size, 1), size);
}

void text_put_printable_lines(Buffer *out, const char *data, size_t size) {
    for (const char *end = data + size; data < end;) {
        size_t n = 0;

        while (data + n < end && data[n] != '\n' && data[n] != '\t' && data[n] != '\0')
            n++;

        if (n > 0) {
            _cleanup_free_ char *raw = xstrndup(data, n), *printable = text_printable(raw);
            buffer_puts(out, printable);
        } else if (*data == '\0')
            buffer_puts(out, "\\x00");
        else
            buffer_putc(out, *data);
        data += MAX(n, 1);
    }
}
