/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/printable.h"
#include "base/strv.h"
#include "base/text.h"
#include "schedule/zone.h"
#include "state/disk.h"
#include "state/pause.h"
#include "systemd/manager.h"

#define MARKER_SIZE_MAX 1024
#define SHOWN_MARK " - all jobs are paused"

const char *const pause_directories[] = {PAUSED_DIR, RUNTIME_PAUSED_DIR};

/* What cannot be understood is a pause without an end. */
static Pause read_marker(const char *root, const char *directory, const char *name) {
    _cleanup_free_ char *below = path_below(root, directory), *path = text_join(below, "/", name, NULL);
    _cleanup_(buffer_done) Buffer text = {};
    struct stat st;

    if (lstat(path, &st) < 0) {
        exit_if_host_failed(errno, path);
        return (Pause){};
    }

    Pause pause = {.by = st.st_uid == 0 ? PAUSER_ROOT : PAUSER_USER};
    (void)read_file_at(AT_FDCWD, path, MARKER_SIZE_MAX, &text);
    for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));)
        if (startswith(line, "until "))
            (void)parse_utc(line + strlen("until "), &pause.until);
        else if (startswith(line, "reason "))
            (void)text_printable_into(line + strlen("reason "), pause.reason, sizeof pause.reason);
    return pause.until != 0 && pause.until <= time_now() ? (Pause){} : pause;
}

/* On a read-only disk the marker in /run is the newer one, but a user's cannot outrank root's. */
Pause pause_get(const char *root, const char *name) {
    Pause lasting = read_marker(root, PAUSED_DIR, name), newer = read_marker(root, RUNTIME_PAUSED_DIR, name);

    return newer.by >= lasting.by ? newer : lasting;
}

typedef struct Marker {
    const char *directory, *name;
    Buffer text;
    uid_t uid;
} Marker;

/* It has its owner before it has its name, so a user's pause is never root's. */
static int write_marker(const void *argument) {
    const Marker *marker = argument;
    _cleanup_free_ char *hidden = xasprintf(".%s", marker->name);

    (void)mkdir(STATE_DIR, 0755);
    _cleanup_close_ int directory = open_directory(marker->directory, 0700);
    int r = directory < 0 ? directory : replace_file_at(directory, hidden, &marker->text, 0600, /* durable= */ true);
    if (r >= 0 && (fchownat(directory, hidden, marker->uid, (gid_t)-1, AT_SYMLINK_NOFOLLOW) < 0 ||
                   renameat(directory, hidden, directory, marker->name) < 0 || fsync(directory) < 0))
        r = -errno;
    return r;
}

int pause_put(const char *name, const Pause *pause, uid_t uid) {
    _cleanup_free_ char *reason = text_printable(pause->reason), *fallback = xasprintf(RUNTIME_PAUSED_DIR "/%s", name);
    _cleanup_(buffer_done) Buffer text = {};

    if (pause->until != 0)
        buffer_printf(&text, "until %s\n", format_utc(pause->until).text);
    if (*reason)
        buffer_printf(&text, "reason %.*s\n", PAUSE_REASON_MAX, reason);

    int r = disk_write(write_marker, &(Marker){PAUSED_DIR, name, text, uid}, /* fd= */ -1);
    if (r >= 0) {
        (void)unlink(fallback);
        return 0;
    }
    if (write_marker(&(Marker){RUNTIME_PAUSED_DIR, name, text, uid}) < 0)
        return log_errno(r, "Cannot pause %s", name);
    log_warning_errno(r, "The pause of %s lasts only until the next boot: cannot write to %s", name, PAUSED_DIR);
    return 0;
}

int pause_clear(const char *name) {
    FOREACH_ARRAY(path, pause_directories, ELEMENTSOF(pause_directories)) {
        _cleanup_close_ int directory = open(*path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

        if ((directory < 0 || faccessat(directory, name, F_OK, 0) < 0) && errno == ENOENT)
            continue;
        if (directory < 0 || unlinkat(directory, name, 0) < 0 || fsync(directory) < 0)
            return log_errno(errno, "Cannot resume %s", name);
    }
    return 0;
}

int pause_list(const char *root, char ***ret) {
    _cleanup_(strv_freep) char **all = NULL;
    size_t n = 0;

    FOREACH_ARRAY(directory, pause_directories, ELEMENTSOF(pause_directories)) {
        _cleanup_free_ char *path = path_below(root, *directory);
        _cleanup_free_ char **names = NULL;

        int r = list_directory(path, &names);
        if (r < 0)
            return r;
        STRV_FOREACH(name, names) {
            all = grow(all, n + 2, sizeof(char *));
            all[n++] = *name;
            all[n] = NULL;
        }
    }
    *ret = TAKE_PTR(all);
    return 0;
}

/* A unit without a process has no status text, so it goes into the description. */
void pause_show_on_cron(void) {
    static const char *const units[] = {"cron.service", "crontimer.service"};
    _cleanup_(manager_freep) Manager *manager = NULL;
    Pause pause = pause_get(NULL, PAUSE_ALL);

    if (manager_connect(&manager) < 0)
        return;
    FOREACH_ARRAY(unit, units, ELEMENTSOF(units)) {
        _cleanup_free_ char *path = NULL, *before = NULL;

        if (sd_bus_path_encode(MANAGER_PATH "/unit", *unit, &path) < 0 ||
            sd_bus_get_property_string(manager_bus(manager), MANAGER_DESTINATION, path, UNIT_INTERFACE, "Description",
                                       NULL, &before) < 0)
            continue;

        _cleanup_free_ char *after =
            xasprintf("%.*s%s%s%s", (int)((strstr(before, SHOWN_MARK) ?: strchr(before, '\0')) - before), before,
                      pause.by != PAUSER_NONE ? SHOWN_MARK : "", pause.until != 0 ? " until " : "",
                      pause.until != 0 ? zone_format(zone_of_host(NULL), pause.until).text : "");
        if (!streq(before, after) && sd_bus_call_method(manager_bus(manager), MANAGER_DESTINATION, MANAGER_PATH,
                                                        MANAGER_INTERFACE, "SetUnitProperties", NULL, NULL, "sba(sv)",
                                                        *unit, /* runtime= */ true, 1, "Description", "s", after) < 0)
            log_warning("systemctl status %s does not show the pause.", *unit);
    }
}
