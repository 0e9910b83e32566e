/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* What a switch asks of dpkg and apt, or of rpm and dnf. */

#include "cli/migrate/plan.h"

/* Whether this program came from `meson install`, and not from a package. */
bool is_source_install(void);

/* Installs the packages that the admin named, or else `name`, with anacron if that is wanted too. Unless `name` is
 * installed already, fails if apt has nowhere to get it from. */
int plan_add_install(Plan *plan, const char *name, bool installed, bool with_anacron);
