/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <curl/curl.h>

#include "base/macro.h"

DEFINE_CLEANUP(CURLU *, curl_url_cleanup);

/* Call it before anything else of libcurl's. */
void http_set_up(void);

typedef struct HttpResult {
    char *problem; /* NULL, or what went wrong in words that hold nothing of the URL */
    long status;   /* 0 if there was no answer */
    time_t wait;   /* the seconds for which the server asks to be left alone, or 0 */
} HttpResult;

HttpResult http_post(CURLU *url, const char *const *headers, const char *body, long timeout_seconds);
