/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/alloc.h"
#include "base/text.h"
#include "crontab/crontab.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

static inline time_t utc(const char *text) {
    time_t t = 0;

    assert_int_equal(parse_utc(text, &t), 0);
    return t;
}

static inline const Zone *zone_named(const char *name) {
    const Zone *zone = NULL;

    assert_int_equal(zone_get(name, &zone), 0);
    return zone;
}

static inline Crontab *parse_bytes(const char *data, size_t size, Format format, Dialect dialect) {
    ParseContext context = {
        .source = {.path = format == FORMAT_USER ? "/spool/alice" : "/etc/cron.d/site", format, dialect},
        .user = format == FORMAT_USER ? "alice" : NULL,
        .host_zone = zone_utc(),
    };
    return crontab_parse(data, size, &context);
}

static inline Crontab *parse_user(const char *text) {
    return parse_bytes(text, strlen(text), FORMAT_USER, DIALECT_DEBIAN);
}

static inline size_t crontab_count_errors(const Crontab *crontab) {
    size_t n = 0;

    FOREACH_ARRAY(diagnostic, crontab->diagnostics, crontab->n_diagnostics)
        n += diagnostic->severity == SEVERITY_ERROR;
    return n;
}

/* xorshift: the same numbers on every machine. */
static inline unsigned random_below(uint64_t *seed, unsigned n) {
    *seed ^= *seed << 13;
    *seed ^= *seed >> 7;
    *seed ^= *seed << 17;
    return (unsigned)((*seed >> 20) % n);
}
