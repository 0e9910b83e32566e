/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* A notice as its targets get it. docs/reference/notices.md lists the keys. */

#include "query/json.h"
#include "state/notice.h"

json_t *notice_to_json(const Notice *notice);

/* The end of valid UTF-8, in at most `size` bytes. It starts a line, if one starts there at all. */
const char *text_tail(const char *text, size_t size);

/* Adds the command, and the end of the run's output. Both can hold secrets. `job` is NULL if it is gone. */
void notice_add_details(json_t *object, const Notice *notice, const Job *job);
