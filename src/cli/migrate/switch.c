/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "cli/migrate/handover.h"
#include "cli/migrate/make-up.h"
#include "cli/migrate/packages.h"
#include "cli/migrate/pam-rules.h"
#include "cli/migrate/switch.h"
#include "config.h"
#include "state/hold.h"
#include "state/pause.h"
#include "systemd/cron-unit.h"
#include "systemd/unit-text.h"

/* What a source install puts among the units to take cron's place, and its names there. */
static const char cron_units[] = PKGDATADIR "/units/.", unit_directory[] = LOCAL_UNIT_DIR;
static const char follower[] = LOCAL_UNIT_DIR "/" MAIN_SERVICE ".d/follow-cron.conf";
static const char *const cron_unit_files[] = {
    LOCAL_UNIT_DIR "/cron.service",
    LOCAL_UNIT_DIR "/crond.service",
    LOCAL_UNIT_DIR "/cronie.service",
    NULL,
};

static void plan_take_crons_name(Plan *plan) {
    plan_add_command(plan, WORDS("mkdir", "-p", unit_directory));
    plan_add_command(plan, WORDS("cp", "-dR", "--remove-destination", cron_units, unit_directory));
    plan_add_command(plan, WORDS("systemctl", "try-restart", "rsyslog.service"))->may_fail = true;
    plan_add_command(plan, WORDS("systemctl", "enable", "--now", MAIN_SERVICE));
}

static int switch_begin(void) {
    _cleanup_close_ int directory = open_directory(STATE_DIR, 0755);
    _cleanup_close_ int fd = directory < 0 ? -1 : open(SWITCH_MARKER, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);

    return fd < 0 ? log_errno(directory < 0 ? directory : errno, "Cannot create %s", SWITCH_MARKER) : 0;
}

static int plan_apply_packages(Plan *plan, const Cron *cron, bool installed) {
    if (cron && cron->kind == CRON_SYSTEMD)
        plan_add_action(plan, ACTION_ADOPT_ORPHANS);

    int r = plan_add_install(plan, "crontimer-cron", installed, /* with_anacron= */ false);
    if (installed)
        plan_add_command(plan, WORDS("systemctl", "enable", "--now", MAIN_SERVICE));
    return r;
}

static int plan_apply_from_source(Plan *plan, const Cron *cron, bool installed) {
    struct stat st;

    if (!installed)
        return log_failure(ENOENT, "%s is missing. Install crontimer first, from a package or with meson install.",
                           RUNNER_PATH);
    if (*plan->options->packages)
        return log_failure(EINVAL, "This crontimer was installed from source, and installs no packages.");

    int r = pam_rules_check_includes();
    if (r < 0)
        return r;

    plan_add_action(plan, ACTION_TAKE_OVER);
    /* Once our units are there, the old name means us. */
    if (cron && lstat(*cron_unit_files, &st) < 0)
        plan_add_command(plan, WORDS("systemctl", "disable", "--no-reload", cron->unit));
    plan_take_crons_name(plan);
    return 0;
}

int switch_apply(const Comparison *comparison, const SwitchOptions *options) {
    _cleanup_(plan_done) Plan plan = {.options = options, .comparison = comparison};
    const Cron *cron = cron_installed(/* root= */ NULL);
    bool old_runs = cron && cron_is_running(cron), installed = access(RUNNER_PATH, X_OK) >= 0;

    if (cron_is_active(NULL) && !old_runs && access(SWITCH_MARKER, F_OK) < 0) {
        (void)puts("crontimer runs this host's jobs already.");
        if (access(follower, F_OK) >= 0 || !installed || !is_source_install())
            return 0;

        /* An older version has made the switch. */
        plan_take_crons_name(&plan);
        int r = plan_agree(&plan);
        return r <= 0 ? r : plan_run(&plan);
    }
    if (comparison)
        comparison_print(comparison, /* all= */ false);

    int r = is_source_install() ? plan_apply_from_source(&plan, cron, installed)
                                : plan_apply_packages(&plan, cron, installed);
    if (r >= 0)
        r = plan_agree(&plan);
    if (r <= 0)
        return r;

    /* While the old cron runs, an earlier try has done nothing that needs making up. */
    if (old_runs)
        (void)unlink(SWITCH_MARKER);
    r = switch_begin();
    if (r >= 0)
        r = plan_run(&plan);
    if (r >= 0 || (cron && cron_is_running(cron))) {
        (void)unlink(SWITCH_MARKER);
        (void)rmdir(STATE_DIR);
    }
    if (r < 0)
        return r;
    if (!cron_is_active(NULL))
        return log_failure(ESRCH, "%s is installed, but not active. See systemctl status.", MAIN_SERVICE);
    (void)puts("crontimer now runs this host's jobs. \"crontimer migrate --rollback\" switches back.");
    return 0;
}

static void warn_of_return(const Comparison *comparison) {
    const char *name = comparison->predecessor.cron->name;

    FOREACH_ARRAY(entry, comparison->entries, comparison->n_entries) {
        bool paused = entry->job && pause_holds_job(entry->job->name);

        if (entry->fate == FATE_STARTS && !paused)
            log_warning("%s:%u will no longer run. %s", entry->path, entry->line, entry->findings.items[0].text);
        else if (entry->fate != FATE_STARTS && paused)
            log_warning("%s:%u is paused, but %s will run it.", entry->path, entry->line, name);
    }
}

static int plan_rollback_from_source(Plan *plan, const Cron *cron) {
    if (!cron || *plan->options->packages)
        return log_failure(ENOENT, "This crontimer was installed from source, and can switch back only to a cron that "
                                   "is installed.");

    plan_add_action(plan, ACTION_HAND_BACK);
    plan_add_command(plan, WORDS("systemctl", "disable", "--no-reload", MAIN_SERVICE));

    _cleanup_free_ char *drop_in =
        xasprintf(LOCAL_UNIT_DIR "/%s.d/" CRON_UNIT_OWN_DROP_IN, cron_unit_name(dialect_default()));
    strv_extend(&plan_add_command(plan, WORDS("rm", "-f", follower, drop_in))->argv, cron_unit_files);
    plan_add_command(plan, WORDS("systemctl", "enable", "--now", cron->unit));
    return 0;
}

int switch_rollback(const Comparison *comparison, const SwitchOptions *options) {
    _cleanup_(plan_done) Plan plan = {.options = options};
    const Predecessor *old = &comparison->predecessor;
    const Cron *cron = cron_installed(/* root= */ NULL);
    bool was_active = cron_is_active(NULL);

    if (cron && cron_is_running(cron) && !was_active) {
        printf("%s runs this host's jobs already.\n", cron->name);
        return 0;
    }

    warn_of_return(comparison);
    int r = is_source_install() ? plan_rollback_from_source(&plan, cron)
                                : plan_add_install(&plan, old->cron->name, /* installed= */ cron, old->anacron);
    if (r >= 0)
        r = plan_agree(&plan);
    if (r <= 0)
        return r;

    /* The steps may remove its file. */
    _cleanup_close_ int runner = open(RUNNER_PATH, O_PATH | O_CLOEXEC);
    r = plan_run(&plan);
    if (r < 0)
        return r;

    cron = cron_installed(/* root= */ NULL);
    if (!cron)
        return log_failure(ENOENT, "That installed no other cron. %s",
                           cron_is_active(NULL) ? "crontimer still runs this host's jobs." : "No job will start.");
    /* Fedora's packages start nothing. */
    if (!cron_is_running(cron) &&
        run_program(WORDS("systemctl", "enable", "--now", cron->unit), /* quiet= */ false) != 0)
        return log_failure(ESRCH, "%s is installed, but cannot be started.", cron->unit);
    if (was_active)
        make_up_gap(cron, comparison, runner);
    printf("%s runs this host's jobs again.\n", cron->name);
    return 0;
}
