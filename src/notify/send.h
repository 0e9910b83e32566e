/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The inside of a courier, as query/courier.h describes it: reads the order, sends its notice, and prints the verdict.
 */
int send_notice(void);
