/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Colour and a pager, on a terminal only, with systemd's variables. */

#include "base/macro.h"

#define ANSI_NORMAL "\033[0m"
#define ANSI_BOLD "\033[1m"
#define ANSI_DIM "\033[2m"
#define ANSI_RED "\033[1;31m"
#define ANSI_GREEN "\033[32m"
#define ANSI_YELLOW "\033[1;33m"

/* These hold for the terminal behind the pager too. */
bool terminal_has_colour(void);
/* 0 if the output is no terminal. */
unsigned terminal_columns(void);

static inline const char *ansi(const char *sequence) {
    return terminal_has_colour() ? sequence : "";
}

static inline const char *plural(size_t n) {
    return n == 1 ? "" : "s";
}

/* How many bytes at the end may be the start of a character whose rest is yet to come. */
size_t utf8_unfinished(const char *data, size_t size);

/* Call it before the first output. It does nothing under --json or --no-pager. */
void pager_open(void);
void pager_close(void);
