/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/settings.h"
#include "systemd/unit-file.h"

#define UNIT_FILE_MAX (4U << 20)

void unit_entries_done(UnitEntries *entries) {
    FOREACH_ARRAY(entry, entries->items, entries->n) {
        free(entry->section);
        free(entry->key);
        free(entry->value);
        free(entry->path);
    }
    free(entries->items);
    *entries = (UnitEntries){};
}

static char *stripped(const char *s, size_t length) {
    size_t blanks = MIN(strspn(s, BLANKS), length);

    return xstrndup(s + blanks, length_without_trailing_blanks(s + blanks, length - blanks));
}

static void add_line(UnitEntries *entries, char **section, const char *text, const char *path, unsigned number) {
    _cleanup_free_ char *line = stripped(text, strlen(text));
    const char *equals = strchr(line, '=');

    if (!*line)
        return;
    if (*line == '[' && endswith(line, "]")) {
        free(*section);
        *section = xstrndup(line + 1, strlen(line) - 2);
        return;
    }

    UnitEntry entry = {
        .section = xstrdup(*section ?: ""),
        .key = stripped(line, strcspn(line, "=")),
        .value = equals ? xstrdup(skip_blanks(equals + 1)) : NULL,
        .path = xstrdup(path),
        .line = number,
    };
    ARRAY_APPEND(entries->items, entries->n, entry);
}

static bool is_continued(const char *line, size_t length) {
    size_t backslashes = 0;

    while (backslashes < length && line[length - backslashes - 1] == '\\')
        backslashes++;
    return backslashes % 2 == 1;
}

void unit_entries_parse(UnitEntries *entries, const char *text, const char *path) {
    _cleanup_(buffer_done) Buffer joined = {};
    _cleanup_free_ char *section = NULL;
    unsigned first = 0;

    text = startswith(text, "\xef\xbb\xbf") ?: text;
    for (unsigned number = 1; *text; number++) {
        const char *line = text, *start = skip_blanks(line);
        size_t length = strcspn(line, "\r\n");

        text = startswith(line + length, "\r\n") ?: line + length + (line[length] != '\0');
        if (*start == '#' || *start == ';') /* also between the parts of a continued line */
            continue;

        if (joined.size == 0)
            first = number;
        buffer_append(&joined, line, length);
        if (is_continued(line, length))
            joined.data[joined.size - 1] = ' ';
        else {
            add_line(entries, &section, joined.data, path, first);
            joined.size = 0;
        }
    }
    if (joined.size > 0)
        add_line(entries, &section, joined.data, path, first);
}

static int read_drop_in(UnitEntries *entries, const DropIn *drop_in) {
    _cleanup_(buffer_done) Buffer text = {};

    if (drop_in->dependency) {
        UnitEntry entry = {xstrdup("Unit"), xstrdup(drop_in->dependency), xstrdup(path_filename(drop_in->path)),
                           xstrdup(drop_in->host_path)};
        ARRAY_APPEND(entries->items, entries->n, entry);
        return 0;
    }

    int r = read_file_at(AT_FDCWD, drop_in->path, UNIT_FILE_MAX, &text);
    if (r >= 0)
        unit_entries_parse(entries, text.data, drop_in->host_path);
    return r == -ENOENT ? 0 : r; /* systemd passes over a link to nothing */
}

int unit_entries_read(UnitEntries *entries, const UnitDropIns *drop_ins) {
    int result = 0;

    FOREACH_ARRAY(drop_in, drop_ins->items, drop_ins->n) {
        size_t first = entries->n;
        int r = read_drop_in(entries, drop_in);

        for (size_t i = first; i < entries->n; i++)
            entries->items[i].type_wide = drop_in->type_wide;
        result = result < 0 ? result : r;
    }
    return result;
}

void unit_entries_add_settings(UnitEntries *entries, const Job *job) {
    STRV_FOREACH(setting, job->settings) {
        size_t length = strcspn(*setting, "=");
        UnitEntry entry = {xstrdup(setting_section(*setting)), xstrndup(*setting, length),
                           xstrdup(*setting + length + 1), xstrdup(job->source.path), job->line};

        ARRAY_APPEND(entries->items, entries->n, entry);
    }
}

int unit_entries_of_job(UnitEntries *entries, const Job *job, const DropIns *index, const char *type) {
    _cleanup_(unit_drop_ins_done) UnitDropIns found = drop_ins_find(index, job->name, type);
    int result = 0;

    if (streq(type, "service"))
        unit_entries_add_settings(entries, job);
    FOREACH_ARRAY(drop_in, found.items, found.n) {
        int r = drop_in->type_wide ? 0 : read_drop_in(entries, drop_in);

        result = result < 0 ? result : r;
    }
    return result;
}

const UnitEntry *unit_entries_last(const UnitEntries *entries, const char *section, const char *key) {
    for (size_t i = entries->n; i > 0; i--) {
        const UnitEntry *entry = &entries->items[i - 1];

        if (entry->value && streq(entry->key, key) && streq(entry->section, section))
            return entry;
    }
    return NULL;
}
