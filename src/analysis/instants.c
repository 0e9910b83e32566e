/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <string.h>

#include "analysis/instants.h"
#include "base/alloc.h"

void instants_done(Instants *instants) {
    free(instants->items);
    *instants = (Instants){};
}

static size_t count_until(const Instants *instants, time_t t) {
    size_t low = 0;

    for (size_t high = instants->n; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (instants->items[middle] <= t)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void instants_add(Instants *instants, time_t t) {
    size_t i = count_until(instants, t);

    if (i > 0 && instants->items[i - 1] == t)
        return;
    instants->items = grow(instants->items, instants->n + 1, sizeof(time_t));
    memmove(instants->items + i + 1, instants->items + i, (instants->n++ - i) * sizeof(time_t));
    instants->items[i] = t;
}

void instants_merge(Instants *instants, const Instants *others) {
    FOREACH_ARRAY(t, others->items, others->n)
        instants_add(instants, *t);
}

bool instants_have(const Instants *instants, time_t t) {
    return instants_after(instants, t - 1) == t;
}

time_t instants_after(const Instants *instants, time_t t) {
    size_t i = count_until(instants, t);

    return i < instants->n ? instants->items[i] : INSTANT_MAX;
}
