/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <jansson.h>

#include "crontab/diagnostic.h"
#include "crontab/job.h"

/* `break` does not leave it. */
#define JSON_FOREACH(item, array) \
    for (size_t item##_index = 0; item##_index < json_array_size(array); item##_index++) \
        for (json_t *item = json_array_get(array, item##_index); item; item = NULL)

/* A program calls this before it makes any value. */
void json_setup(void);

/* Any bytes: where they are not UTF-8, the printable form stands in. NULL gives null. */
json_t *json_text(const char *s);
/* "2027-03-14T07:00:00Z" */
json_t *json_utc(time_t t);

/* These take over `value`, and treat a failure as a lack of memory. */
void json_set(json_t *object, const char *key, json_t *value);
void json_add(json_t *array, json_t *value);

/* These take NULL for an object, and give "" or -1 for what is missing. */
const char *get_text(const json_t *object, const char *key);
int64_t get_number(const json_t *object, const char *key);
/* For UTC text, or an object that has it. */
time_t get_time(const json_t *object, const char *key);

/* {"utc", "local"} */
json_t *json_start(const Zone *zone, time_t t);
/* {"job", "file", "line", "user", "schedule", "zone", "command"} */
json_t *json_job(const Job *job);
/* Adds those keys to an object, and returns it. */
json_t *json_with_job(json_t *object, const Job *job);
json_t *json_diagnostic(const Diagnostic *diagnostic);
