/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <sys/syscall.h>
#include <systemd/sd-path.h>
#include <unistd.h>

#include "analysis/host-timers.h"
#include "base/alloc.h"
#include "base/fs.h"
#include "base/strv.h"
#include "base/text.h"
#include "systemd/drop-ins.h"
#include "systemd/unit-text.h"

#define SUFFIX ".timer"
#define FILE_MAX (1U << 20)

void host_timers_done(HostTimers *timers) {
    closep(&timers->root_fd);
    strv_free(timers->directories);
    free(timers->configuration);
    strv_free(timers->enabled);
    strv_free(timers->aliases);
}

void timer_files_done(TimerFiles *files) {
    free(files->path);
    strv_free(files->drop_ins);
    unit_entries_done(&files->entries);
    free(files->unreadable);
}

int host_timers_open(const HostTimers *timers, const char *path, int flags) {
    struct open_how how = {.flags = (unsigned)flags | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT};
    int fd = timers->root ? (int)syscall(SYS_openat2, timers->root_fd, path, &how, sizeof how)
                          : open(path, flags | O_CLOEXEC);

    return fd < 0 ? -errno : fd;
}

static int list(const HostTimers *timers, const char *directory, const char *entry, char ***ret) {
    _cleanup_free_ char *path = text_join(timers->root ?: "", directory, "/", entry, NULL);

    int r = list_directory(path, ret);
    return r == -ENOTDIR ? 0 : r;
}

/* "a@.timer" for "a@b.timer", and NULL for a name without an instance. */
static char *template_of(const char *name) {
    const char *at = strchr(name, '@');

    return at && !streq(at + 1, SUFFIX) ? xasprintf("%.*s@" SUFFIX, (int)(at - name), name) : NULL;
}

static void note_alias(HostTimers *timers, const char *directory, const char *name) {
    _cleanup_free_ char *path = text_join(timers->root ?: "", directory, "/", name, NULL);
    char target[PATH_MAX] = {};

    if (readlink(path, target, sizeof target - 1) > 0 && endswith(target, SUFFIX) && !strchr(name, '@') &&
        !streq(path_filename(target), name) && !env_get(timers->aliases, name))
        env_set(&timers->aliases, name, path_filename(target));
}

const char *host_timers_true_name(const HostTimers *timers, const char *name) {
    return env_get(timers->aliases, name) ?: name;
}

/* A link to /dev/null in UNIT.wants takes back one of that name in a later directory. */
static int note_wanted(const HostTimers *timers, const char *directory, const char *entry, Map *seen, char ***wanted) {
    _cleanup_(strv_freep) char **names = NULL;

    int r = list(timers, directory, entry, &names);
    STRV_FOREACH(name, names) {
        _cleanup_free_ char *key = text_join(entry, "/", *name, NULL);
        _cleanup_free_ char *path = text_join(timers->root ?: "", directory, "/", key, NULL);
        char target[sizeof "/dev/null" + 1] = {};

        if (!endswith(*name, SUFFIX) || endswith(*name, "@" SUFFIX) || map_get(seen, key))
            continue;
        *map_slot(seen, key) = seen;
        if (readlink(path, target, sizeof target - 1) < 0 || !streq(target, "/dev/null"))
            strv_consume(wanted, xstrdup(*name));
    }
    return r;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static int find_enabled(HostTimers *timers) {
    _cleanup_(strv_freep) char **wanted = NULL;
    _cleanup_(map_done) Map seen = {};

    STRV_FOREACH(directory, timers->directories) {
        _cleanup_(strv_freep) char **entries = NULL;

        int r = list(timers, *directory, "", &entries);
        STRV_FOREACH(entry, entries)
            if (endswith(*entry, SUFFIX))
                note_alias(timers, *directory, *entry);
            else if (r >= 0 && word_in(strrchr(*entry, '.') ?: "", ".wants .requires .upholds"))
                r = note_wanted(timers, *directory, *entry, &seen, &wanted);
        if (r < 0)
            return r;
    }

    STRV_FOREACH(name, wanted) {
        const char *true_name = host_timers_true_name(timers, *name);

        if (!map_get(&seen, true_name))
            strv_consume(&timers->enabled, xstrdup(true_name));
        *map_slot(&seen, true_name) = &seen;
    }
    if (timers->enabled)
        qsort(timers->enabled, strv_length(timers->enabled), sizeof(char *), compare_names);
    return 0;
}

int host_timers_load(const char *root, bool user, HostTimers *ret) {
    _cleanup_(host_timers_done) HostTimers timers = {.root = root, .root_fd = -1};

    if (root && (timers.root_fd = open(root, O_PATH | O_DIRECTORY | O_CLOEXEC)) < 0)
        return -errno;

    int r = sd_path_lookup_strv(user ? SD_PATH_SYSTEMD_SEARCH_USER_UNIT : SD_PATH_SYSTEMD_SEARCH_SYSTEM_UNIT, NULL,
                                &timers.directories);
    if (r >= 0)
        r = user ? sd_path_lookup(SD_PATH_USER_CONFIGURATION, "systemd/user", &timers.configuration)
                 : sd_path_lookup(SD_PATH_SYSTEMD_SYSTEM_CONF, NULL, &timers.configuration);
    if (r >= 0)
        r = find_enabled(&timers);
    if (r >= 0)
        *ret = TAKE_VALUE(timers, (HostTimers){.root_fd = -1});
    return r;
}

/* A mask, or a link to nothing, gives no text. */
static int read_file(const HostTimers *timers, const char *path, TimerFiles *files, Buffer *text) {
    _cleanup_close_ int fd = host_timers_open(timers, path, O_RDONLY | O_NOCTTY | O_NONBLOCK);
    struct stat st;

    int r = fd < 0 ? fd : fstat(fd, &st) < 0 ? -errno : S_ISREG(st.st_mode) ? read_all(fd, FILE_MAX, text) : 0;
    if (r < 0 && r != -ENOENT) {
        files->unreadable = xstrdup(path);
        return r;
    }
    if (text->size > 0)
        unit_entries_parse(&files->entries, text->data, path);
    return 0;
}

static char *find_unit_file(const HostTimers *timers, const char *name) {
    STRV_FOREACH(directory, name ? timers->directories : NULL) {
        _cleanup_free_ char *path = text_join(*directory, "/", name, NULL);
        _cleanup_close_ int fd = host_timers_open(timers, path, O_PATH | O_NOFOLLOW);

        if (fd != -ENOENT && fd != -ENOTDIR)
            return TAKE_PTR(path);
    }
    return NULL;
}

static int find_drop_ins(const HostTimers *timers, const char *name, TimerFiles *files) {
    _cleanup_(unit_drop_ins_done) UnitDropIns found = {};
    _cleanup_(strv_freep) char **names = NULL;

    strv_consume(&names, xstrndup(name, strlen(name) - strlen(SUFFIX)));
    STRV_FOREACH(alias, timers->aliases) {
        _cleanup_free_ char *other = xstrndup(*alias, strcspn(*alias, "="));

        if (streq(host_timers_true_name(timers, other), name))
            strv_consume(&names, xstrndup(other, strlen(other) - strlen(SUFFIX)));
    }

    int r = drop_ins_search(timers->root, timers->directories, (const char *const *)names, "timer", &found,
                            &files->unreadable);
    FOREACH_ARRAY(drop_in, found.items, found.n)
        strv_consume(&files->drop_ins, xstrdup(drop_in->host_path));
    return r;
}

int host_timers_read(const HostTimers *timers, const char *name, TimerFiles *files) {
    _cleanup_free_ char *template = template_of(name);
    _cleanup_(buffer_done) Buffer text = {};

    files->path = find_unit_file(timers, name) ?: find_unit_file(timers, template);
    if (!files->path)
        return -ENOENT;

    int r = read_file(timers, files->path, files, &text);
    files->masked = r >= 0 && text.size == 0;
    if (r < 0 || files->masked)
        return r < 0 ? r : -ENOENT;
    files->ours = startswith(text.data, UNIT_HEADER) || startswith(name, "crontimer-");
    if (files->ours)
        return 0;

    r = find_drop_ins(timers, name, files);
    STRV_FOREACH(path, files->drop_ins) {
        text.size = 0;
        if (r >= 0)
            r = read_file(timers, *path, files, &text);
    }
    return r;
}
