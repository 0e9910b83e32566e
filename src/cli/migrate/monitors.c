/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <fnmatch.h>

#include "base/fs.h"
#include "base/strv.h"
#include "cli/migrate/files.h"
#include "cli/migrate/monitors.h"

/* Monit's, NRPE's and those of Zabbix's agents. */
static const char *const directories[] = {
    "/etc/monit",
    "/etc/monit/conf.d",
    "/etc/monit/conf-enabled",
    "/etc/monit.d",
    "/etc/nagios",
    "/etc/nagios/nrpe.d",
    "/etc/nrpe.d",
    "/etc/zabbix/zabbix_agentd.d",
    "/etc/zabbix/zabbix_agentd.conf.d",
    "/etc/zabbix/zabbix_agent2.d",
};

static bool looks_for_daemon(const char *root, const char *path) {
    _cleanup_(strv_freep) char **lines = read_setting_lines(root, path);

    STRV_FOREACH(line, lines)
        if (fnmatch("*@(crond.pid*|@(check_procs|pgrep|pidof|matching)*[ /\"']cron?(d)?([ \"']*))", *line,
                    FNM_EXTMATCH) == 0)
            return true;
    return false;
}

void monitors_compare(const char *root, Findings *findings) {
    findings_add(findings, "no-daemon",
                 "crontimer has no daemon, so \"pgrep cron\" and /run/crond.pid will find nothing. Have a monitor run "
                 "\"systemctl is-active cron\", or \"crontimer status\", which also fails if a job does.");

    FOREACH_ARRAY(directory, directories, ELEMENTSOF(directories)) {
        _cleanup_free_ char *full = path_below(root, *directory);
        _cleanup_(strv_freep) char **names = NULL;

        (void)list_directory(full, &names);
        STRV_FOREACH(name, names) {
            _cleanup_free_ char *path = xasprintf("%s/%s", *directory, *name);

            if (looks_for_daemon(root, path))
                findings_add(findings, "monitor", "%s looks for the daemon, and will raise an alarm.", path);
        }
    }
}
