/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* States of our own units that do no harm while they are up, and keep every job from starting after the next boot. */

#include "query/diagnosis.h"

void diagnose_next_boot(Diagnosis *diagnosis);
