/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <fcntl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/paths.h"
#include "base/strv.h"
#include "base/text.h"
#include "cli/migrate/dropins.h"
#include "cli/migrate/files.h"
#include "systemd/unit-text.h"

#define OWN_DROPIN_DIR "/etc/systemd/system/" MAIN_SERVICE ".d"
/* Copies of the drop-ins as we wrote them. */
#define WRITTEN_DIR STATE_DIR "/drop-ins"
#define DROPIN_SIZE_MAX (1U << 20)

static void list_for_unit(const char *root, const char *unit, char ***paths) {
    static const char *const prefixes[] = {"/etc", "/run", "/usr/local/lib", "/usr/lib"};

    FOREACH_ARRAY(prefix, prefixes, ELEMENTSOF(prefixes)) {
        _cleanup_free_ char *directory = xasprintf("%s/systemd/system/%s.d", *prefix, unit);
        _cleanup_free_ char *full = path_below(root, directory);
        _cleanup_(strv_freep) char **names = NULL;

        (void)list_directory(full, &names);
        STRV_FOREACH(name, names)
            if (endswith(*name, ".conf"))
                strv_consume(paths, xasprintf("%s/%s", directory, *name));
    }
}

char **dropins_list(const char *root, const Cron *cron) {
    char **paths = NULL;

    if (cron && !word_in(cron->unit, "cron.service crond.service"))
        list_for_unit(root, cron->unit, &paths);
    list_for_unit(root, "cron.service", &paths);
    list_for_unit(root, "crond.service", &paths);
    return paths;
}

static void split_dropin(const char *root, const char *path, Buffer *unit_lines, Buffer *other_keys) {
    _cleanup_(strv_freep) char **lines = read_setting_lines(root, path);
    const char *previous = "";
    bool in_unit = false, continued = false;

    STRV_FOREACH(line, lines) {
        size_t length = strcspn(*line, "=");

        if (**line == '[' && !continued)
            in_unit = streq(*line, "[Unit]");
        else if (in_unit)
            buffer_printf(unit_lines, "%s\n", *line);
        else if (!continued && strncmp(*line, previous, length + 1) != 0) {
            buffer_printf(other_keys, "%s%.*s=", other_keys->size > 0 ? ", " : "", (int)length, *line);
            previous = *line;
        }
        continued = endswith(*line, "\\");
    }
}

char *dropin_service_keys(const char *root, const char *path) {
    _cleanup_(buffer_done) Buffer unit_lines = {}, keys = {};

    split_dropin(root, path, &unit_lines, &keys);
    return buffer_take(&keys);
}

static int hide(const char *path) {
    _cleanup_(buffer_done) Buffer text = {}, keys = {};
    const char *name = path_filename(path);
    _cleanup_free_ char *own = xasprintf(OWN_DROPIN_DIR "/%s", name);

    if (access(own, F_OK) >= 0)
        return 0;

    _cleanup_free_ char *printable = text_printable(path);
    buffer_printf(&text, "# Stands in for %s, whose other sections were meant for the old cron.\n[Unit]\n", printable);
    split_dropin(/* root= */ NULL, path, &text, &keys);

    int r = write_setting(WRITTEN_DIR, name, text.data);
    return r < 0 ? r : write_setting(OWN_DROPIN_DIR, name, text.data);
}

int dropins_hide(const Cron *cron) {
    _cleanup_(strv_freep) char **paths = dropins_list(/* root= */ NULL, cron);

    STRV_FOREACH(path, paths) {
        int r = hide(*path);
        if (r < 0)
            return r;
    }
    return 0;
}

void dropins_reveal(void) {
    _cleanup_(strv_freep) char **names = NULL;

    (void)list_directory(WRITTEN_DIR, &names);
    STRV_FOREACH(name, names) {
        _cleanup_free_ char *own = xasprintf(OWN_DROPIN_DIR "/%s", *name), *copy = xasprintf(WRITTEN_DIR "/%s", *name);
        _cleanup_(buffer_done) Buffer present = {}, written = {};

        if (read_file_at(AT_FDCWD, own, DROPIN_SIZE_MAX, &present) >= 0 &&
            read_file_at(AT_FDCWD, copy, DROPIN_SIZE_MAX, &written) >= 0 && streq_ptr(present.data, written.data))
            (void)unlink(own);
        (void)unlink(copy);
    }
    (void)rmdir(OWN_DROPIN_DIR);
}
