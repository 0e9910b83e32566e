/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <getopt.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/strv.h"
#include "base/text.h"
#include "cli/command.h"

#define FLAGS_MAX 32
#define FIRST_LONG_CODE 0x100

CommonFlags common;

static const char *dialect_name;
static bool help_wanted;

static const Flag reading_flags[] = {
    {"json", 0, NULL, "Print JSON", .set = &common.json},
    {"root", 0, "DIR", "Read the host's files below DIR", .value = &common.root},
    {"dialect", 0, "DIALECT", "Read crontabs as debian or cronie does", .value = &dialect_name},
    {"no-pager", 0, NULL, "Do not use a pager", .set = &common.no_pager},
    {},
};

static const Flag help_flags[] = {{"help", 'h', NULL, "Show this help", .set = &help_wanted}, {}};

typedef struct FlagSet {
    const Flag *flags[FLAGS_MAX];
    struct option options[FLAGS_MAX + 1];
    char letters[2 * FLAGS_MAX + 2];
    size_t n;
} FlagSet;

static void add_flags(FlagSet *set, const Flag *flags) {
    for (const Flag *flag = flags; flag && flag->name; flag++, set->n++) {
        set->flags[set->n] = flag;
        set->options[set->n] = (struct option){
            .name = flag->name,
            .has_arg = flag->argument ? required_argument : no_argument,
            .val = flag->letter ?: FIRST_LONG_CODE + (int)set->n,
        };
        if (flag->letter)
            (void)sprintf(set->letters + strlen(set->letters), "%c%s", flag->letter, flag->argument ? ":" : "");
    }
}

static void print_help(const Command *command, const FlagSet *set) {
    printf("Usage: crontimer %s [OPTIONS]%s%s\n\n%s.\n\nOptions:\n", command->name, *command->operands ? " " : "",
           command->operands, command->summary);
    FOREACH_ARRAY(entry, set->flags, set->n) {
        const Flag *flag = *entry;
        _cleanup_free_ char *spelling = xasprintf("--%s %s", flag->name, flag->argument ?: "");

        printf("  %c%c %-18s %s\n", flag->letter ? '-' : ' ', flag->letter ?: ' ', spelling, flag->help);
    }
}

static bool take_flag(const FlagSet *set, int code) {
    for (size_t i = 0; i < set->n; i++) {
        const Flag *flag = set->flags[i];

        if (set->options[i].val != code)
            continue;
        if (flag->set)
            *flag->set = true;
        else if (flag->value)
            *flag->value = optarg;
        else
            for (char *rest = optarg, *item; (item = strsep(&rest, ","));)
                strv_consume(flag->values, xstrdup(item));
        return true;
    }
    return false;
}

int command_run(const Command *command, int argc, char **argv) {
    FlagSet set = {.letters = ":"};
    struct stat st;

    add_flags(&set, command->flags);
    add_flags(&set, command->reads ? reading_flags : NULL);
    add_flags(&set, help_flags);

    for (int code; (code = getopt_long(argc, argv, set.letters, set.options, NULL)) >= 0;) {
        char letter[] = {'-', (char)optopt, '\0'};

        if (code == ':')
            return usage_error("%s needs a value.", argv[optind - 1]);
        if (!take_flag(&set, code))
            return usage_error("%s takes no option %s. See crontimer %s --help.", command->name,
                               optopt > 0 && optopt < FIRST_LONG_CODE ? letter : argv[optind - 1], command->name);
    }

    if (help_wanted) {
        print_help(command, &set);
        return EXIT_SUCCESS;
    }

    common.dialect = dialect_default();
    if (dialect_name && dialect_from_string(dialect_name, &common.dialect) < 0)
        return usage_error("--dialect takes debian or cronie, not \"%s\".", dialect_name);
    if (common.root && *common.root && in_charset(common.root, "/"))
        common.root = NULL;

    int n = argc - optind;
    if (n < command->min_operands || (command->max_operands >= 0 && n > command->max_operands))
        return usage_error("Too %s arguments%s. Usage: crontimer %s [OPTIONS] %s",
                           n < command->min_operands ? "few" : "many",
                           n >= 5 && strstr(command->operands, "EXPR") ? "; put quotes around a schedule" : "",
                           command->name, command->operands);
    if (common.root && (stat(common.root, &st) < 0 || !S_ISDIR(st.st_mode)))
        return usage_error("--root %s is not a directory.", common.root);
    return command->run(n, argv + optind);
}
