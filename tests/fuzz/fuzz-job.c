/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "fuzz.h"
#include "state/store.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    _cleanup_(stored_job_freep) StoredJob *first = NULL, *second = NULL;
    _cleanup_(buffer_done) Buffer text = {};

    /* Newlines stand for the NULs, so that the corpus is text. */
    for (size_t i = 0; i < size; i++)
        buffer_putc(&text, (char)(data[i] == '\n' ? '\0' : data[i]));
    if (store_decode(&text, fuzz_zone(), &first) < 0)
        return 0;

    fuzz_check_schedule(&first->job);
    store_encode(&first->job, &first->arming, &text);
    assert(store_decode(&text, fuzz_zone(), &second) == 0);
    store_encode(&second->job, &second->arming, &text);
    assert(text.size == second->encoded.size && memcmp(text.data, second->encoded.data, text.size) == 0);
    return 0;
}
