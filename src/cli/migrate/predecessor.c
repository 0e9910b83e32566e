/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/strv.h"
#include "base/text.h"
#include "cli/migrate/cron-log.h"
#include "cli/migrate/files.h"
#include "cli/migrate/predecessor.h"
#include "systemd/manager.h"

Predecessor predecessor_find(const char *root) {
    Predecessor old = {.cron = cron_installed(root), .anacron = anacron_is_installed(root)};
    bool live = !root && sd_booted() > 0;
    time_t stopped;

    if (old.cron)
        return old;

    old.cron = live ? cron_log_last_cron(&stopped) : NULL;
    if (old.cron) {
        old.anacron |= cron_log_stop_of("anacron.timer") != 0;
        return old;
    }

    /* Nothing tells whether anacron went together with this cron, so its table counts as in use. */
    _cleanup_free_ char *anacron_settings = path_below(root, "/etc/default/anacron");
    old.cron = cron_by_leftovers(root);
    old.anacron |= access(anacron_settings, F_OK) >= 0;
    old.succeeded = !root && access(REPLACED_FILE, F_OK) >= 0;
    return old;
}

Predecessor predecessor_to_restore(void) {
    _cleanup_(strv_freep) char **replaced = read_setting_lines(/* root= */ NULL, REPLACED_FILE);
    const Cron *installed = cron_installed(/* root= */ NULL);
    const Cron *named = replaced ? cron_by_name(/* root= */ NULL, replaced[0]) : NULL;

    return (Predecessor){
        .cron = installed ?: named ?: cron_of_dialect(dialect_default()),
        .anacron = strv_length(replaced) > 1 || anacron_is_installed(/* root= */ NULL),
    };
}

bool cron_is_running(const Cron *cron) {
    _cleanup_(manager_freep) Manager *manager = NULL;
    _cleanup_free_ char *path = NULL, *id = NULL, *state = NULL;

    return sd_booted() > 0 && manager_connect(&manager) >= 0 && manager_is_loaded(manager, cron->unit, "") &&
           sd_bus_path_encode(MANAGER_PATH "/unit", cron->unit, &path) >= 0 &&
           sd_bus_get_property_string(manager_bus(manager), MANAGER_DESTINATION, path, UNIT_INTERFACE, "Id", NULL,
                                      &id) >= 0 &&
           streq(id, cron->unit) &&
           sd_bus_get_property_string(manager_bus(manager), MANAGER_DESTINATION, path, UNIT_INTERFACE, "SubState", NULL,
                                      &state) >= 0 &&
           !word_in(state, "dead failed exited");
}
