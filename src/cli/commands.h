/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "cli/command.h"

extern const Command next_command, explain_command, check_command, simulate_command, export_command; /* preview/ */
extern const Command list_command, history_command, status_command;                                  /* monitor/ */
extern const Command run_command, shell_command, backfill_command, pause_command, resume_command, notify_command,
    apply_command; /* control/ */
extern const Command audit_command;
extern const Command migrate_command;
