/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "crontab/host.h"

/* Logs each bad line once in a boot. */
void report_bad_lines(const Host *host);
