/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The queries that change something, and who may ask for each. */

#include "query/query.h"

Answerer answer_run, answer_pause, answer_resume;
