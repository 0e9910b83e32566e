/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/migrate/handover.h"
#include "cli/migrate/orphans.h"
#include "systemd/scope.h"

/* A process may fork or end while it is being moved. */
#define REHOUSE_TRIES 5

static const char stand_in[] = "# Written by crontimer, so that this job of systemd-cron can run to its end.\n"
                               "[Unit]\n"
                               "Description=Job started by systemd-cron\n"
                               "Documentation=man:crontimer(1)\n"
                               "[Service]\n"
                               "Type=oneshot\n"
                               "KillMode=process\n"
                               "ExecStart=true\n"
                               "ExecStopPost=rm -f " LOCAL_UNIT_DIR "/%n\n";

static void adopt(const char *unit) {
    _cleanup_free_ char *path = xasprintf(LOCAL_UNIT_DIR "/%s", unit);

    (void)mkdir(LOCAL_SYSTEMD_DIR, 0755);
    (void)mkdir(LOCAL_UNIT_DIR, 0755);
    _cleanup_close_ int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    if (fd < 0 ? errno != EEXIST : write_all(fd, stand_in, strlen(stand_in)) < 0)
        log_warning("Cannot write %s, so systemd may end that job.", path);
}

void orphans_adopt(void) {
    _cleanup_(manager_freep) Manager *manager = NULL;
    _cleanup_(sd_bus_message_unrefp) sd_bus_message *reply = NULL;
    const char *unit;

    if (sd_booted() <= 0 || manager_connect(&manager) < 0 ||
        sd_bus_call_method(manager_bus(manager), MANAGER_DESTINATION, MANAGER_PATH, MANAGER_INTERFACE,
                           "ListUnitsByPatterns", NULL, &reply, "asas", 1, "activating", 1, "cron-*.service") < 0 ||
        sd_bus_message_enter_container(reply, 'a', "(ssssssouso)") < 0)
        return;

    while (sd_bus_message_read(reply, "(ssssssouso)", &unit, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL) > 0)
        adopt(unit);
}

static bool is_stopped(Manager *manager, const char *unit) {
    _cleanup_free_ char *state = NULL;

    return manager_get_active_state(manager, unit, "", &state) >= 0 && word_in(state, "inactive failed");
}

void orphans_release(void) {
    _cleanup_(manager_freep) Manager *manager = NULL;
    glob_t units = {};

    if (manager_connect(&manager) < 0)
        return;

    (void)glob(LOCAL_UNIT_DIR "/cron-*.service", GLOB_NOSORT, NULL, &units);
    FOREACH_ARRAY(path, units.gl_pathv, units.gl_pathc) {
        _cleanup_(buffer_done) Buffer text = {};

        if (read_file_at(AT_FDCWD, *path, sizeof stand_in, &text) >= 0 && streq_ptr(text.data, stand_in) &&
            is_stopped(manager, path_filename(*path)))
            (void)unlink(*path);
    }
    globfree(&units);
}

void orphans_rehouse(const char *unit) {
    _cleanup_(manager_freep) Manager *manager = NULL;

    if (sd_booted() <= 0 || manager_connect(&manager) < 0)
        return;

    for (int i = 0; i < REHOUSE_TRIES && manager_is_loaded(manager, unit, "") && is_stopped(manager, unit); i++) {
        _cleanup_free_ char *name = xasprintf("old-cron-jobs-%" PRIi64 ".scope", monotonic_now());

        int r = scope_gather(manager, &(Scope){name, "Jobs started by the old cron"}, unit, /* belongs= */ NULL);
        /* PID 1 lets go of the cgroup when it sees that it is empty. */
        sleep_usec(100 * USEC_PER_MSEC);
        if (r >= 0)
            return;
    }
}
