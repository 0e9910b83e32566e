/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The simple commands of a job's shell line, for the hints. */

#include "crontab/job.h"
#include "crontab/shell.h"

#define NAME_CHARACTERS ALPHANUMERICAL "_"

/* Start from {}. */
typedef struct Simple {
    const Token *program; /* past any assignment, keyword or plain wrapper */
    size_t n_tokens;      /* from there on */
    size_t next;
} Simple;

/* Steps to the next command that names a program. */
bool simple_next(const ShellLine *line, Simple *simple);

/* The job's shell, without its directory. */
const char *job_shell_name(const Job *job);
