/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "cli/migrate/cron-log.h"

#define MINUTE 1811851200

static void test_last_instant_served(void **state) {
    static const struct {
        const char *cron;
        time_t stopped, last_start; /* from the minute */
        bool logs, served;
    } cases[] = {
        {"cron", 0, -59, true, false},
        {"cron", 1, -59, true, false},
        {"cron", 1, 1, true, true},
        {"cron", 0, 0, true, true},
        {"cron", 9, -59, true, false},
        {"cron", 30, -59, true, true},
        {"cron", 0, 0, false, false},
        {"cron", 1, 0, false, true},
        {"cronie", 0, -60, true, false},
        {"cronie", 0, 0, false, true},
        {"systemd-cron", 22, -37, true, false},
        {"systemd-cron", 24, 23, true, true},
        {"systemd-cron", 59, 0, false, false},
    };

    (void)state;
    FOREACH_ARRAY(c, cases, ELEMENTSOF(cases)) {
        time_t stopped = MINUTE + c->stopped;

        assert_int_equal(
            last_instant_served(cron_by_name(NULL, c->cron), stopped, c->logs ? MINUTE + c->last_start : 0),
            c->served ? stopped : MINUTE - 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_last_instant_served)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
