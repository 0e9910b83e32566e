/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "query/diagnosis.h"

/* Looks at the queue of notices, and at the host's targets. */
void diagnose_notices(Diagnosis *diagnosis, const Overview *overview, const Viewer *viewer);
