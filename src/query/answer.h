/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "query/query.h"

Answerer answer_query;
