/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The answer for `history`: runs and skips from the journal, and from the ledgers those that it does not have yet. */

#include "query/query.h"

Answerer answer_history;
