/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <curl/curl.h>

#include "base/macro.h"

DEFINE_CLEANUP(CURLU *, curl_url_cleanup);

/* Call it before anything else of libcurl's. */
void http_set_up(void);

/* Gives up after five seconds. Returns NULL, or what went wrong in words that hold nothing of the URL. */
char *http_post(CURLU *url, const char *text);
