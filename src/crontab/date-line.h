/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Dates as people type them. A form that could mean two dates, such as 05/01/2027, is refused. */

#include "base/clock.h"

#define LISTED_YEAR_MIN 1970
#define LISTED_YEAR_MAX 2199

/* From `first` to `last`. In both or in neither, the year is 0, which stands for every year. */
typedef struct DateRange {
    Date first, last;
} DateRange;

/* Reads the date or range at the start of `line`. Returns where another one follows, or "" if only a remark does, or
 * NULL if there is none. */
const char *date_line_read(const char *line, DateRange *ret);
