/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "apply/pass.h"

/* Starts what no timer will: @reboot jobs, catch-ups, and slots that came while a timer was away. It does not wait for
 * them, since at a boot their services are ordered after the pass. */
void kicks_send(Pass *pass);
