/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "query/query.h"

/* For a plain user's own job. Reports a refusal, and returns an exit status. */
int check_user_may_run(const Job *job);
