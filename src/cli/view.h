/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* For showing an answer: the words that the reports share. */

#include "query/json.h"

/* Less of a command is of no use. */
#define COMMAND_WIDTH_MIN 24

/* Whether the terminal has fewer columns than that. */
bool view_is_narrower(int columns);
/* "Tue 03:00 CEST" within five days of now, else "2027-06-01 03:00 CEST" */
TimeText view_short_time(const Zone *zone, time_t t);
/* In at most two units; "-" if it is negative. */
TimeText view_duration(usec_t duration);

/* "ok", "exit 3", "skipped: paused" */
TimeText view_result(const json_t *run);
const char *view_colour(const json_t *run);
/* "FILE:LINE", or as much of it as there is. */
char *view_place(const json_t *object);

/* On a terminal, prints as much of the job's command as fits on a line. What goes to a mail or a log gets none. */
void view_command(const json_t *job, int indent);
/* Prints `text` after a label that fills `indent` columns, made printable and wrapped to the terminal. */
void view_paragraph(const char *label, int indent, const char *colour, const char *text);
