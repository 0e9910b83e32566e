/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "query/json.h"

/* Takes over `value`. Indents it on a terminal. */
void json_print(json_t *value);

/* An array that is printed as it is made, so that its length costs no memory. Start from {}. */
typedef struct Stream {
    bool begun;
} Stream;

/* Takes over `value`. */
void stream_add(Stream *stream, json_t *value);
void stream_end(const Stream *stream);
