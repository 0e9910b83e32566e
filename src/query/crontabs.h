/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "crontab/host.h"

const char *caller_name(void);

/* Loads the host's crontabs. A plain user cannot read the spool, and gets their own from crontab(1). Returns an exit
 * status. */
int load_readable_crontabs(Host *host);
