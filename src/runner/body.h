/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The encoding of a mail's body. */

#include "base/buffer.h"

typedef struct Body {
    bool quoted; /* in quoted-printable */
    bool without_cr;
    size_t column;
} Body;

/* The body may come in pieces of any size. Returns false if a line is too long for a mail, or has a NUL byte. That
 * cannot happen to a quoted one. */
bool body_encode(Body *body, const char *data, size_t size, Buffer *out);
