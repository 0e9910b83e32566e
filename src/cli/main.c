/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/strv.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "config.h"
#include "query/json.h"
#include "state/journal.h"

static const struct {
    const char *title;
    const Command *commands[8]; /* ends with NULL */
} groups[] = {
    {"Look ahead",
     {&next_command, &explain_command, &check_command, &simulate_command, &export_command, &audit_command}},
    {"Look back", {&list_command, &history_command, &status_command}},
    {"Act now",
     {&run_command, &shell_command, &backfill_command, &pause_command, &resume_command, &notify_command,
      &apply_command}},
    {"Switch over", {&migrate_command}},
};

static void print_help(FILE *out) {
    (void)fputs("Usage: crontimer COMMAND [OPTIONS] [ARGUMENTS]\n\nRuns crontabs as systemd timers.\n", out);
    FOREACH_ARRAY(group, groups, ELEMENTSOF(groups)) {
        (void)fprintf(out, "\n%s:\n", group->title);
        STRV_FOREACH(command, group->commands)
            (void)fprintf(out, "  %-9s %s\n", (*command)->name, (*command)->summary);
    }
    (void)fputs("\nSee crontimer COMMAND --help, and crontimer(1).\n", out);
}

static const Command *find_command(const char *name) {
    FOREACH_ARRAY(group, groups, ELEMENTSOF(groups))
        STRV_FOREACH(command, group->commands)
            if (streq(name, (*command)->name))
                return *command;
    return NULL;
}

static int dispatch(int argc, char **argv) {
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    if (word_in(argv[1], "-h --help help")) {
        print_help(stdout);
        return EXIT_SUCCESS;
    }
    if (streq(argv[1], "--version")) {
        (void)puts("crontimer " PROJECT_VERSION);
        return EXIT_SUCCESS;
    }

    /* As with systemctl, options may come before the command. */
    int i = 1;
    while (i < argc && !find_command(argv[i]) && (argv[i][0] == '-' || (i > 1 && argv[i - 1][0] == '-')))
        i++;
    if (i == argc)
        return usage_error("None of that is a command. See crontimer --help.");

    const Command *command = find_command(argv[i]);
    if (!command)
        return usage_error("There is no command \"%s\". See crontimer --help.", argv[i]);
    memmove(argv + 2, argv + 1, (size_t)(i - 1) * sizeof(char *));
    return command_run(command, argc - 1, argv + 1);
}

int main(int argc, char **argv) {
    json_setup();
    (void)setlocale(LC_CTYPE, "");
    log_to_journal_if_stderr_leads_there();

    int status = dispatch(argc, argv);
    if ((fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE) {
        (void)log_errno(errno ?: EIO, "Cannot write the output");
        status = EXIT_FAILURE;
    }
    pager_close();
    return status;
}
