/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "schedule/syntax.h"

int syntax_error(SyntaxError *error, Field field, size_t offset, size_t length, const char *fix, const char *format,
                 ...) {
    va_list arguments;

    *error = (SyntaxError){.field = field, .offset = offset, .length = length};
    va_start(arguments, format);
    (void)vsnprintf(error->cause, sizeof error->cause, format, arguments);
    va_end(arguments);
    (void)snprintf(error->fix, sizeof error->fix, "%s", fix);
    return -EINVAL;
}

static size_t separator_length(const char *s) {
    if (*s == ' ' || *s == '\t')
        return 1;
    return s[0] == '\xc2' && s[1] == '\xa0' ? 2 : 0;
}

const char *skip_separators(const char *s) {
    for (size_t n; (n = separator_length(s)) > 0;)
        s += n;
    return s;
}

const char *skip_word(const char *s) {
    /* The first test settles nearly every byte. */
    while ((signed char)*s > ' ' || (*s && separator_length(s) == 0))
        s++;
    return s;
}
