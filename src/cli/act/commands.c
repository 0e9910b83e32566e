/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "cli/act/commands.h"

const CommandGroup act_commands = {
    "Act now",
    (const Command *const[]){&run_command, &pause_command, &resume_command, &apply_command, &serve_command, NULL},
};
