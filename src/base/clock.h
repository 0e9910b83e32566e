/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Instants and spans. Nothing here knows of time zones. */

#include <time.h>

#include "base/macro.h"

typedef int64_t usec_t; /* signed, so that differences need no care */

#define USEC_PER_MSEC INT64_C(1000)
#define USEC_PER_SEC INT64_C(1000000)
#define NEVER INT64_MAX
#define SEC_PER_MINUTE INT64_C(60)
#define SEC_PER_HOUR INT64_C(3600)
#define SEC_PER_DAY INT64_C(86400)
#define DURATION_MAX (3660 * SEC_PER_DAY)
/* Seconds from 1970 past which a stored instant is nonsense; sums of such instants cannot overflow. */
#define INSTANT_MAX (INT64_C(1) << 38)

/* One instant on both clocks. Two of the same boot show how far the wall clock was stepped between them. */
typedef struct Moment {
    usec_t realtime;
    usec_t monotonic;
} Moment;

Moment moment_now(void);
usec_t monotonic_now(void);
/* A deadline; NEVER gives NEVER. */
usec_t monotonic_after(usec_t span);
/* In place of time(2), which lags by up to a tick, and so can name the minute that PID 1 has just left. */
time_t time_now(void);
void sleep_usec(usec_t duration);

static inline usec_t moment_step(Moment earlier, Moment later) {
    return (later.realtime - earlier.realtime) - (later.monotonic - earlier.monotonic);
}

static inline int64_t floor_div(int64_t a, int64_t b) {
    return a / b - (a % b < 0);
}

static inline int64_t floor_mod(int64_t a, int64_t b) {
    return a - floor_div(a, b) * b;
}

typedef struct Date {
    int year, month, day; /* as people write them */
    int weekday;          /* 0 is Sunday */
} Date;

/* Days count from 1970-01-01. A month or day past its end carries over. */
Date date_from_days(int64_t days);
int64_t days_from_date(int year, int month, int day);

/* Returned by value, so that `format_utc(t).text` can stand in an argument list. */
typedef struct TimeText {
    char text[64];
} TimeText;

/* 2027-03-14T07:00:00Z */
TimeText format_utc(time_t t);
int parse_utc(const char *s, time_t *ret);

/* "1h 30min", "2.5s", "40ms" */
TimeText format_duration(usec_t duration);
/* "90m", "1h30m", "2 days"; a bare number counts seconds. -ERANGE past DURATION_MAX. */
int parse_duration(const char *s, time_t *ret);
