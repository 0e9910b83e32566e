/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Finds "# crontimer: KEY=VALUE", and the job that it is for. Whatever was meant as a setting either holds, or keeps
 * its job from running. */

#include "crontab/parser.h"

/* Sees each line before the grammar does. `start` is its first character that is not blank, and `whole` says that it
 * holds no NUL. Returns true if the line needs no more reading. */
bool setting_lines_read(Parser *parser, const char *start, bool whole);
void setting_lines_finish(Parser *parser);
