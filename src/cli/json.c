/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "cli/json.h"
#include "base/alloc.h"
#include "cli/terminal.h"

/* In ASCII alone, so that no C1 control or direction override reaches a terminal. */
static void put_value(json_t *value, size_t layout) {
    _cleanup_free_ char *text = must_allocate(json_dumps(must_allocate(value), JSON_ENSURE_ASCII | layout));

    (void)fputs(text, stdout);
    json_decref(value);
}

void json_print(json_t *value) {
    put_value(value, terminal_columns() > 0 ? JSON_INDENT(2) : JSON_COMPACT);
    (void)putchar('\n');
}

void stream_add(Stream *stream, json_t *value) {
    (void)fputs(stream->begun ? ",\n " : "[", stdout);
    put_value(value, JSON_COMPACT);
    stream->begun = true;
}

void stream_end(const Stream *stream) {
    (void)puts(stream->begun ? "]" : "[]");
}
