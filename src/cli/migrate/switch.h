/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* --apply and --rollback: the steps of each, for packages and for a source install. */

#include "cli/migrate/plan.h"

/* `comparison` is NULL on a host without a cron. */
int switch_apply(const Comparison *comparison, const SwitchOptions *options);
int switch_rollback(const Comparison *comparison, const SwitchOptions *options);
