/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <fcntl.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/strv.h"
#include "base/text.h"
#include "cli/migrate/files.h"

#define SETTINGS_SIZE_MAX (64U << 10)

char **read_setting_lines(const char *root, const char *path) {
    _cleanup_free_ char *full = path_below(root, path);
    _cleanup_(buffer_done) Buffer text = {};
    char **lines = NULL;
    struct stat st;

    if (stat(full, &st) < 0 || !S_ISREG(st.st_mode) || read_file_at(AT_FDCWD, full, SETTINGS_SIZE_MAX, &text) < 0)
        return NULL;

    for (char *rest = text.data, *line; (line = strsep(&rest, "\r\n"));) {
        const char *start = skip_blanks(line);

        if (*start && !strchr("#;", *start))
            strv_consume(&lines, xstrndup(start, length_without_trailing_blanks(start, strlen(start))));
    }
    return lines;
}

int write_setting(const char *directory, const char *name, const char *text) {
    _cleanup_close_ int fd = open_directory(directory, 0755);
    _cleanup_(buffer_done) Buffer content = {};

    buffer_puts(&content, text);
    int r = fd < 0 ? fd : replace_file_at(fd, name, &content, 0644, /* durable= */ true);
    return r < 0 ? log_errno(r, "Cannot write %s/%s", directory, name) : 0;
}
