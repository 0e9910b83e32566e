/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <jansson.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/log.h"
#include "base/strv.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "config.h"
#include "state/journal.h"

static const CommandGroup *const groups[] = {&preview_commands, &monitor_commands, &act_commands, &migrate_commands};

static void print_help(FILE *out) {
    (void)fputs("Usage: crontimer COMMAND [OPTIONS] [ARGUMENTS]\n\nRuns crontabs as systemd timers.\n", out);
    FOREACH_ARRAY(group, groups, ELEMENTSOF(groups)) {
        (void)fprintf(out, "\n%s:\n", (*group)->title);
        STRV_FOREACH(command, (*group)->commands)
            if (!(*command)->hidden)
                (void)fprintf(out, "  %-9s %s\n", (*command)->name, (*command)->summary);
    }
    (void)fputs("\nSee crontimer COMMAND --help, and crontimer(1).\n", out);
}

static const Command *find_command(const char *name) {
    FOREACH_ARRAY(group, groups, ELEMENTSOF(groups))
        STRV_FOREACH(command, (*group)->commands)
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

/* When it lacks memory for a key, jansson leaves that out and reports success. */
static void *allocate_for_json(size_t size) {
    return must_allocate(malloc(size));
}

int main(int argc, char **argv) {
    json_set_alloc_funcs(allocate_for_json, free);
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
