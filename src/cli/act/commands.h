/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "cli/command.h"

extern const Command run_command, pause_command, resume_command, apply_command, serve_command;
