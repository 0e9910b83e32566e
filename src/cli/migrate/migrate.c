/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <assert.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/exit-status.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/migrate/handover.h"
#include "cli/migrate/packages.h"
#include "cli/migrate/switch.h"
#include "cli/terminal.h"
#include "state/hold.h"

static const char *arg_from;
static bool arg_all, arg_apply, arg_rollback, arg_take_over, arg_hand_back;
static SwitchOptions arg_switch;

static int check_arguments(int n_operands) {
    int n_actions = arg_apply + arg_rollback + arg_take_over + arg_hand_back;

    if (n_actions > 1)
        return usage_error("Give only one of --apply, --rollback, --take-over and --hand-back.");
    if (n_actions > 0 && (common.root || common.json || common.dialect != dialect_default() || arg_from || arg_all))
        return usage_error("--root, --json, --dialect, --from and --all are for the report, not for a switch.");
    if (!arg_apply && !arg_rollback && (n_operands > 0 || arg_switch.dry_run || arg_switch.yes))
        return usage_error("Packages, --dry-run and --yes go with --apply or --rollback. For other files, use --root.");
    if (arg_from && !cron_by_name(common.root, arg_from))
        return usage_error("--from takes cron, cronie or systemd-cron, not \"%s\".", arg_from);
    if ((arg_take_over || arg_hand_back) && geteuid() != 0)
        return command_error("Only root can switch the host's cron.");
    return EXIT_SUCCESS;
}

static Predecessor choose_predecessor(void) {
    Predecessor old = arg_rollback ? predecessor_to_restore() : predecessor_find(common.root);
    bool for_report = !arg_apply && !arg_take_over;

    /* A reinstall must not pause the jobs that we have been running. */
    if (old.succeeded && !for_report)
        return (Predecessor){};
    if (arg_from)
        old.cron = cron_by_name(common.root, arg_from);
    if (!old.cron && for_report) {
        old.cron = cron_of_dialect(common.dialect);
        log_info(
            "No other cron was found, so a switch would pause nothing. This compares with %s; --from names another.",
            old.cron->name);
    }
    /* Fedora's anacron is a part of cronie, and goes with it. */
    bool goes_with_cron = old.cron && streq(old.cron->unit, "crond.service");
    old.keeps_anacron = anacron_is_installed(common.root) &&
                        (!goes_with_cron || (!common.root && !arg_take_over && is_source_install()));
    return old;
}

static int report(const Comparison *comparison) {
    if (common.json)
        comparison_print_json(comparison);
    else {
        pager_open();
        comparison_print(comparison, arg_all);
    }
    if (comparison->host->partly_hidden)
        log_info("Only root can read the other crontabs, so this report is not complete.");
    else if (!common.root && !common.json)
        (void)puts(cron_is_active(NULL) ? "The switch has been made. \"crontimer migrate --rollback\" undoes it."
                                        : "This was only a report. \"crontimer migrate --apply\" makes the switch.");
    return comparison->incomplete || comparison->counts[FATE_STARTS] + comparison->counts[FATE_STOPS] > 0
               ? EXIT_PROBLEMS
               : EXIT_SUCCESS;
}

static int take_over_for_package(const Comparison *comparison) {
    /* A script that is run again must not pause what the admin has resumed. */
    if (cron_is_active(NULL))
        return 0;
    if (comparison)
        comparison_print(comparison, /* all= */ false);
    return take_over(comparison);
}

static int exit_status(int r) {
    return r < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int migrate_run(int n_operands, char **operands) {
    int status = check_arguments(n_operands);
    if (status != EXIT_SUCCESS)
        return status;

    arg_switch.packages = operands;
    (void)umask(0022);
    if (arg_hand_back)
        return exit_status(hand_back());

    Predecessor old = choose_predecessor();
    _cleanup_(comparison_freep) Comparison *comparison =
        old.cron ? compare_host(common.root, common.dialect, &old) : NULL;

    if (arg_apply)
        return exit_status(switch_apply(comparison, &arg_switch));
    if (arg_take_over)
        return exit_status(take_over_for_package(comparison));

    assert(comparison);
    if (arg_rollback)
        return exit_status(switch_rollback(comparison, &arg_switch));
    return report(comparison);
}

const Command migrate_command = {
    .name = "migrate",
    .operands = "[PACKAGE...]",
    .summary = "Show what would differ from this host's cron, switch over, or switch back",
    .flags =
        (const Flag[]){
            {"from", 0, "CRON", "Compare with cron, cronie or systemd-cron, not the one found", .value = &arg_from},
            {"all", 0, NULL, "Also list the jobs that stay the same", .set = &arg_all},
            {"apply", 0, NULL, "Switch to crontimer; PACKAGE stands for crontimer-cron", .set = &arg_apply},
            {"rollback", 0, NULL, "Switch back; PACKAGE stands for the old cron", .set = &arg_rollback},
            {"dry-run", 0, NULL, "Only show the steps of the switch", .set = &arg_switch.dry_run},
            {"yes", 'y', NULL, "Switch without asking", .set = &arg_switch.yes},
            {"take-over", 0, NULL, "For package scripts, before crontimer.service starts", .set = &arg_take_over},
            {"hand-back", 0, NULL, "For package scripts, before crontimer is removed", .set = &arg_hand_back},
            {},
        },
    .max_operands = -1,
    .reads = true,
    .run = migrate_run,
};
