/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The lines that give a timer our rules for clock changes. They only add to the author's. */

#include "analysis/forecast.h"

typedef struct Mend {
    char *lines;  /* for [Timer], with comments; NULL if none would help */
    time_t first; /* when the first of them elapses */
} Mend;

/* `forecast` is that of the author's lines alone. */
Mend mend_timer(const TimerLines *lines, const Forecast *forecast, time_t now);
