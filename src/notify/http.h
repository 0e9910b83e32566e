/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <curl/curl.h>

#include "base/macro.h"

DEFINE_CLEANUP(CURLU *, curl_url_cleanup);

/* Call it before anything else of libcurl's. */
void http_set_up(void);

/* Returns NULL, or what went wrong in words that hold nothing of the URL. `ret_wait` may be NULL. It gets the seconds
 * for which the server asks to be left alone, or 0. */
char *http_post(CURLU *url, const char *const *headers, const char *body, long timeout_seconds, time_t *ret_wait);
