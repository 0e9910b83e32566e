/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "crontab/except.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char line[] = "30 2 * * * work\n";
    _cleanup_(crontab_freep) Crontab *crontab =
        fuzz_parse((const uint8_t *)line, strlen(line), FORMAT_USER, /* public= */ false);
    _cleanup_(except_freep) Except *except = except_parse((const char *)data, size);
    time_t next;

    assert(except_next(except, crontab->jobs, FUZZ_NOW, &next) < 0 ||
           (next > FUZZ_NOW && !except_skips(except, crontab->jobs, next)));
    return 0;
}
