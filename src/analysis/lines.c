/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/lines.h"
#include "base/alloc.h"
#include "base/text.h"

#define ID_SEPARATORS BLANKS ","

Diagnostic place_in_line(const Lines *lines, const Line *line, const char *at, size_t length) {
    return (Diagnostic){
        .path = lines->crontab->source.path,
        .line = (unsigned)(line - lines->items) + 1,
        .text = line->text,
        .offset = (size_t)(at - line->text),
        .length = length,
        .field = FIELD_NONE,
    };
}

/* A reason may follow the ids, after "#" or "--", or in brackets. */
static uint64_t read_ids(const Lines *lines, const Line *line, const char *p, Advice *advice) {
    uint64_t ids = 0;

    for (size_t length; *(p += strspn(p, ID_SEPARATORS)) && !strchr("#-(", *p); p += length) {
        length = strcspn(p, ID_SEPARATORS);

        _cleanup_free_ char *id = xstrndup(p, length);
        int hint = hint_from_string(id);
        if (hint < 0) {
            advice_hint(advice, HINT_UNKNOWN_HINT, place_in_line(lines, line, p, length),
                        "Use the id in brackets after the hint, and put # before a reason.",
                        "there is no hint \"%.40s\" to silence", id);
            break;
        }
        ids |= BIT(hint);
    }
    return ids;
}

static void read_comments(Lines *lines, Advice *advice) {
    uint64_t pending = 0;

    FOREACH_ARRAY(line, lines->items, lines->n) {
        const char *start = skip_separators(line->text), *order, *ids;

        if (*start != '#') {
            line->silenced = *start ? TAKE_VALUE(pending, 0) : 0;
            continue;
        }

        order = startswith(skip_blanks(start + 1), "crontimer:");
        if (order && (ids = startswith(skip_blanks(order), "ignore-file ")))
            lines->silenced |= read_ids(lines, line, ids, advice);
        else if (order && (ids = startswith(skip_blanks(order), "ignore ")))
            pending |= read_ids(lines, line, ids, advice);
    }
}

Lines lines_of_crontab(const Crontab *crontab, Advice *advice) {
    Lines lines = {.crontab = crontab, .copy = xstrdup(crontab->text ?: "")};
    const char *separator = strchr(lines.copy, '\n') ? "\n" : "\r";

    for (char *rest = lines.copy, *text; (text = strsep(&rest, separator));) {
        for (char *end = strchr(text, '\0'); end > text && end[-1] == '\r';)
            *--end = '\0';
        ARRAY_APPEND(lines.items, lines.n, (Line){.text = startswith(text, "\xef\xbb\xbf") ?: text});
    }
    read_comments(&lines, advice);
    return lines;
}

void lines_done(Lines *lines) {
    free(lines->copy);
    free(lines->items);
}

bool lines_silence(const Lines *lines, const Diagnostic *diagnostic) {
    int hint = diagnostic->id ? hint_from_string(diagnostic->id) : -1;
    uint64_t silenced = lines->silenced;

    if (diagnostic->line > 0 && diagnostic->line <= lines->n)
        silenced |= lines->items[diagnostic->line - 1].silenced;
    return hint >= 0 && (silenced & BIT(hint));
}
