/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* A set of instants, in order. Start from {}. */

#include "base/clock.h"

typedef struct Instants {
    time_t *items;
    size_t n;
} Instants;

void instants_done(Instants *instants);
void instants_add(Instants *instants, time_t t);
void instants_merge(Instants *instants, const Instants *others);
bool instants_have(const Instants *instants, time_t t);
/* The first one strictly after `t`, or INSTANT_MAX. */
time_t instants_after(const Instants *instants, time_t t);
