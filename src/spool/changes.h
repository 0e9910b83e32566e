/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "spool/spool.h"

/* Prints when each job will next run that is new, or whose schedule or zone has changed. */
void changes_print(const Spool *spool, const Buffer *old_text, const Buffer *new_text);
