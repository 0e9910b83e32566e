/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "base/printable.h"

/* The length of the multi-byte character at `s` if it may be shown, else 0. mbrtowc() would need a locale, which a
 * generator cannot count on. */
static size_t printable_length(const unsigned char *s) {
    static const uint32_t smallest[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};

    size_t n = (size_t)__builtin_clz(~((uint32_t)*s << 24));
    if (n < 2 || n > 4)
        return 0;

    uint32_t c = *s & (0x7fU >> n);
    for (size_t i = 1; i < n; i++) {
        if ((s[i] & 0xc0) != 0x80)
            return 0;
        c = c << 6 | (s[i] & 0x3f);
    }

    bool invalid = c < smallest[n] || c > 0x10ffff || (c >= 0xd800 && c <= 0xdfff);
    bool noncharacter = (c >= 0xfdd0 && c <= 0xfdef) || (c & 0xfffe) == 0xfffe; /* systemd refuses these */
    bool reorders = (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
    return invalid || noncharacter || reorders ? 0 : n;
}

char *text_printable_into(const char *s, char *out, size_t size) {
    const size_t reserve = sizeof "\\xNN" - 1 + sizeof "...";
    size_t used = 0;

    while (*s && used + reserve <= size) {
        if (*s >= ' ' && *s <= '~') {
            out[used++] = *s++;
            continue;
        }

        size_t n = printable_length((const unsigned char *)s);
        if (n > 0) {
            memcpy(out + used, s, n);
            used += n;
            s += n;
        } else if (*s == '\t') {
            out[used++] = ' ';
            s++;
        } else
            used += (size_t)sprintf(out + used, "\\x%02x", (unsigned char)*s++);
    }
    (void)stpcpy(out + used, *s ? "..." : "");
    return out;
}
