/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <string.h>

#include "base/alloc.h"
#include "crontab/typing.h"

size_t typing_distance(const char *a, const char *b) {
    size_t n = strlen(b);
    _cleanup_free_ size_t *row = xcalloc(n + 1, sizeof(size_t));

    for (size_t j = 0; j <= n; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;

        for (size_t j = 1; j <= n; j++) {
            size_t replaced = diagonal + ((*a | 0x20) != (b[j - 1] | 0x20));

            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[n];
}
