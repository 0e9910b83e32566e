/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <stdbool.h>

/* Asks whether to go ahead with what was just shown. Anything but a yes is a no. */
bool is_confirmed(void);
