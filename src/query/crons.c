/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/text.h"
#include "query/crons.h"

#define DAEMON_LATEST 10

const Cron crons[] = {
    {
        .kind = CRON_DEBIAN,
        .name = "cron",
        .dialect = DIALECT_DEBIAN,
        .unit = "cron.service",
        .sign = "/usr/sbin/cron",
        .settings = "/etc/default/cron",
        .flags_variable = "EXTRA_OPTS",
        .boot_marker = "/run/crond.reboot",
        .earliest = 1,
        .latest = DAEMON_LATEST,
    },
    {
        /* As Debian packages it. */
        .kind = CRON_CRONIE,
        .name = "cronie",
        .dialect = DIALECT_CRONIE,
        .unit = "cronie.service",
        .sign = "/lib/systemd/system/cronie.service",
        .settings = "/etc/default/cronie",
        .flags_variable = "DAEMON_ARGS",
        .boot_marker = "/run/cron.reboot",
        .latest = DAEMON_LATEST,
    },
    {
        /* As Fedora does. */
        .kind = CRON_CRONIE,
        .name = "cronie",
        .dialect = DIALECT_CRONIE,
        .unit = "crond.service",
        .sign = "/usr/sbin/crond",
        .settings = "/etc/sysconfig/crond",
        .flags_variable = "CRONDARGS",
        .boot_marker = "/run/cron.reboot",
        .latest = DAEMON_LATEST,
    },
    {
        .kind = CRON_SYSTEMD,
        .name = "systemd-cron",
        .dialect = DIALECT_DEBIAN,
        .unit = "cron.target",
        .watcher = "cron-update.path",
        .sign = "/lib/systemd/system-generators/systemd-crontab-generator",
        .boot_marker = "/run/crond.reboot",
        /* Its timers have systemd's default accuracy. */
        .earliest = SEC_PER_MINUTE,
        .latest = SEC_PER_MINUTE,
    },
    {},
};

/* A link does not count: BusyBox has one named crond. */
static bool is_regular(const char *root, const char *path) {
    _cleanup_free_ char *plain = path_below(root, path), *usr = path_below(root, "/usr");
    _cleanup_free_ char *merged = path_below(usr, path);
    struct stat st;

    return (lstat(plain, &st) >= 0 || (startswith(path, "/lib/") && lstat(merged, &st) >= 0)) && S_ISREG(st.st_mode);
}

const Cron *cron_by_name(const char *root, const char *name) {
    const Cron *found = NULL;

    for (const Cron *cron = crons; cron->name; cron++)
        if (streq(cron->name, name) && (!found || (cron->settings && is_regular(root, cron->settings))))
            found = cron;
    return found;
}

const Cron *cron_installed(const char *root) {
    for (const Cron *cron = crons; cron->name; cron++)
        if (is_regular(root, cron->sign))
            return cron;
    return NULL;
}

const Cron *cron_by_leftovers(const char *root) {
    for (const Cron *cron = crons; cron->name; cron++)
        if (cron->settings && is_regular(root, cron->settings))
            return cron;
    return NULL;
}

const Cron *cron_of_dialect(Dialect dialect) {
    return cron_by_name(/* root= */ NULL, dialect == DIALECT_DEBIAN ? "cron" : "cronie");
}

bool anacron_is_installed(const char *root) {
    return is_regular(root, ANACRON_PROGRAM);
}
