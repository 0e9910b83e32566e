/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "spool/spool.h"

/* Keeps a crontab's last version in the caller's cache, as cronie does. A failure gives a warning. */
void backup_write(const Spool *spool, const Buffer *content);
