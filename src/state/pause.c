/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <systemd/sd-id128.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/correction.h"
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

/* When a timed pause was made. */
typedef struct Origin {
    time_t clock, uptime;
    sd_id128_t boot;
} Origin;

static Origin origin_now(void) {
    Moment now = moment_now();
    Origin origin = {.clock = now.realtime / USEC_PER_SEC, .uptime = now.monotonic / USEC_PER_SEC};

    (void)sd_id128_get_boot(&origin.boot);
    return origin;
}

static Origin parse_origin(char *text) {
    const char *clock = strsep(&text, " "), *uptime = strsep(&text, " ");
    Origin origin = {};
    uint64_t seconds;

    if (!text || parse_utc(clock, &origin.clock) < 0 || parse_unsigned(uptime, INSTANT_MAX, &seconds) < 0 ||
        sd_id128_from_string(text, &origin.boot) < 0)
        return (Origin){};
    origin.uptime = (time_t)seconds;
    return origin;
}

typedef struct Reading {
    Pause pause;
    bool spent; /* it has ended by the clock and has had its length too, so no clock can be a reason for it to go on */
} Reading;

/* A pause that was made while the clock was a year ahead must not last a year, so its end moves with a correction. */
static Reading judge_by_clock(Pause pause, Origin made) {
    Origin now = origin_now();
    time_t length = pause.until - made.clock;
    time_t least_age = now.uptime - (sd_id128_equal(made.boot, now.boot) ? made.uptime : 0);
    time_t setback = made.clock + least_age - now.clock;

    if (made.clock != 0 && setback > CORRECTION_SECONDS)
        pause.until = MAX(pause.until - setback, 1);
    return pause.until > now.clock ? (Reading){pause} : (Reading){.spent = made.clock == 0 || least_age >= length};
}

/* What cannot be understood is a pause without an end. */
static Reading read_marker(const char *root, const char *directory, const char *name) {
    _cleanup_free_ char *below = path_below(root, directory), *path = text_join(below, "/", name, NULL);
    _cleanup_(buffer_done) Buffer text = {};
    Origin made = {};
    struct stat st;

    if (lstat(path, &st) < 0) {
        exit_if_host_failed(errno, path);
        return (Reading){};
    }

    Pause pause = {.by = st.st_uid == 0 ? PAUSER_ROOT : PAUSER_USER};
    (void)read_file_at(AT_FDCWD, path, MARKER_SIZE_MAX, &text);
    for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));)
        if (startswith(line, "until "))
            (void)parse_utc(line + strlen("until "), &pause.until);
        else if (startswith(line, "made "))
            made = parse_origin(line + strlen("made "));
        else if (startswith(line, "reason "))
            (void)text_printable_into(line + strlen("reason "), pause.reason, sizeof pause.reason);
    return pause.until != 0 ? judge_by_clock(pause, made) : (Reading){pause};
}

/* On a read-only disk the marker in /run is the newer one, but a user's cannot outrank root's. */
Pause pause_get(const char *root, const char *name) {
    Pause lasting = read_marker(root, PAUSED_DIR, name).pause;
    Pause newer = read_marker(root, RUNTIME_PAUSED_DIR, name).pause;

    return newer.by >= lasting.by ? newer : lasting;
}

PauseSurvey pause_survey(const char *name) {
    PauseSurvey survey = {};

    FOREACH_ARRAY(directory, pause_directories, ELEMENTSOF(pause_directories))
        STRV_FOREACH(marked, WORDS(name, PAUSE_ALL)) {
            Reading reading = read_marker(/* root= */ NULL, *directory, *marked);

            survey.holds |= reading.pause.by != PAUSER_NONE;
            survey.any_spent |= reading.spent;
        }
    return survey;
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
                   TEMP_FAILURE_RETRY(flock(directory, LOCK_EX)) < 0 ||
                   renameat(directory, hidden, directory, marker->name) < 0 || fsync(directory) < 0))
        r = -errno;
    return r;
}

int pause_put(const char *name, const Pause *pause, uid_t uid) {
    _cleanup_free_ char *reason = text_printable(pause->reason), *fallback = xasprintf(RUNTIME_PAUSED_DIR "/%s", name);
    _cleanup_(buffer_done) Buffer text = {};
    Origin now = origin_now();

    if (pause->until != 0)
        buffer_printf(&text, "until %s\nmade %s %" PRIi64 " %s\n", format_utc(pause->until).text,
                      format_utc(now.clock).text, (int64_t)now.uptime, SD_ID128_TO_STRING(now.boot));
    if (*reason)
        buffer_printf(&text, "reason %.*s\n", PAUSE_REASON_MAX, reason);

    int r = disk_write(write_marker, &(Marker){PAUSED_DIR, name, text, uid});
    if (r >= 0) {
        (void)unlink(fallback);
        return 0;
    }
    if (write_marker(&(Marker){RUNTIME_PAUSED_DIR, name, text, uid}) < 0)
        return log_errno(r, "Cannot pause %s", name);
    log_warning_errno(r, "The pause of %s lasts only until the next boot: cannot write to %s", name, PAUSED_DIR);
    return 0;
}

/* Under the directory's lock, so that a new pause of that name is spared. */
static int remove_spent_marker(const void *argument) {
    const Marker *marker = argument;
    _cleanup_close_ int directory = open(marker->directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (directory < 0 || flock(directory, LOCK_EX | LOCK_NB) < 0)
        return -errno;
    if (!read_marker(/* root= */ NULL, marker->directory, marker->name).spent)
        return 0;
    return unlinkat(directory, marker->name, 0) < 0 || fsync(directory) < 0 ? -errno : 0;
}

void pause_forget_spent(const char *name) {
    FOREACH_ARRAY(directory, pause_directories, ELEMENTSOF(pause_directories))
        STRV_FOREACH(marked, WORDS(name, PAUSE_ALL))
            if (read_marker(/* root= */ NULL, *directory, *marked).spent)
                (void)disk_write(remove_spent_marker, &(Marker){*directory, *marked});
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
