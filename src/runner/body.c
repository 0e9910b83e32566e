/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "runner/body.h"

/* RFC 2045 allows 998, and dma one less. */
#define COLUMN_MAX 997
/* One more encoded byte and a soft break still fit into 76 columns. */
#define QUOTED_COLUMN_MAX 72

/* A blank that may be the last on its line is encoded, since mailers drop it otherwise. */
static char *quote_byte(Body *body, unsigned char c, bool may_end_line, char *out) {
    static const char hex[] = "0123456789ABCDEF";
    bool plain = c == ' ' || c == '\t' ? !may_end_line : c > ' ' && c < 0x7f && c != '=';

    if (body->column > QUOTED_COLUMN_MAX) {
        out = mempcpy(out, "=\n", 2);
        body->column = 0;
    }
    body->column += plain ? 1 : 3;
    return plain ? mempcpy(out, &c, 1) : mempcpy(out, (char[]){'=', hex[c >> 4], hex[c & 15]}, 3);
}

bool body_encode(Body *body, const char *data, size_t size, Buffer *out) {
    char piece[4096], *end = piece;
    bool valid = true;

    for (size_t i = 0; i < size; i++) {
        if (data[i] == '\n') {
            *end++ = '\n';
            body->column = 0;
        } else if (data[i] == '\r' && body->without_cr)
            continue;
        else if (body->quoted)
            end = quote_byte(body, (unsigned char)data[i], i + 1 == size || data[i + 1] == '\n' || data[i + 1] == '\r',
                             end);
        else {
            *end++ = data[i];
            valid &= ++body->column <= COLUMN_MAX && data[i] != '\0';
        }

        if (end + strlen("=\n=XX") > piece + sizeof piece) {
            buffer_append(out, piece, (size_t)(end - piece));
            end = piece;
        }
    }
    buffer_append(out, piece, (size_t)(end - piece));
    return valid;
}
