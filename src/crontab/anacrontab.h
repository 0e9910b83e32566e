/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The grammar of /etc/anacrontab: PERIOD DELAY IDENTIFIER COMMAND. */

#include "crontab/parser.h"

void anacrontab_parse_line(Parser *parser, const char *start);
