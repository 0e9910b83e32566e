/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* A subcommand is a row in a table. Its flags are rows too, from which the parser and the help are made. */

#include "base/dialect.h"
#include "base/exit-status.h"

typedef struct Flag {
    const char *name; /* a table ends with a row without one */
    char letter;
    const char *argument; /* its name in the help; NULL for a switch */
    const char *help;
    /* One of these says where it goes. */
    bool *set;
    const char **value;
    char ***values; /* for a flag that may be repeated, and takes lists with commas */
} Flag;

typedef struct Command {
    const char *name;
    const char *operands; /* for the help */
    const char *summary;
    const Flag *flags;
    int min_operands, max_operands; /* -1 for no limit */
    bool reads;                     /* takes --json, --root, --dialect and --no-pager */
    /* Returns the exit status. */
    int (*run)(int n_operands, char **operands);
} Command;

/* The flags of every command that reads. */
typedef struct CommonFlags {
    bool json, no_pager;
    const char *root; /* NULL for this host */
    Dialect dialect;
} CommonFlags;

extern CommonFlags common;

/* Parses the flags and runs the command. argv[0] is its name. */
int command_run(const Command *command, int argc, char **argv);
