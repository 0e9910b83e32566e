/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The text of a user's crontab, and the form in which it is stored. */

#include "crontab/crontab.h"
#include "spool/spool.h"

/* Appends what is left in `fd`, but no more than it takes to see that it is too large. */
int table_read(int fd, Buffer *text);

/* As the host will read it from the spool; with `inherit`, under the variables that /etc/crontab passes on. */
Crontab *table_parse(const Spool *spool, const Buffer *text, bool inherit);

int table_install(const Spool *spool, const Crontab *crontab);

/* As client_get(), without the lines that table_install() puts first. */
int table_get(const Spool *spool, Buffer *text);
