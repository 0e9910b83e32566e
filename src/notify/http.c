/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <locale.h>
#include <signal.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/strv.h"
#include "base/text.h"
#include "config.h"
#include "notify/http.h"

#define SET_UP_SECONDS 5
#define ANSWER_KEPT 32

DEFINE_CLEANUP(CURL *, curl_easy_cleanup);
DEFINE_CLEANUP(struct curl_slist *, curl_slist_free_all);

static void *allocate(size_t size) {
    return xcalloc(size, 1);
}

static void *reallocate(void *p, size_t size) {
    return must_allocate(realloc(p, MAX(size, 1)));
}

static void give_up(int number) {
    static const char message[] = "Cannot send anything: libcurl does not start.\n";

    (void)number;
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(EXIT_FAILURE);
}

void http_set_up(void) {
    /* libcurl reads a host's name in the locale's encoding, and most jobs have no locale. */
    (void)setlocale(LC_CTYPE, "C.UTF-8");

    /* Short of memory, the libraries' set-up can hang. */
    (void)signal(SIGALRM, give_up);
    (void)alarm(SET_UP_SECONDS);

    /* When an allocation fails, libcurl may send the request without its query. */
    if (curl_global_init_mem(CURL_GLOBAL_DEFAULT, allocate, free, reallocate, xstrdup, xcalloc) != CURLE_OK)
        out_of_memory();
    (void)alarm(0);
}

static size_t keep_beginning(char *data, size_t size, size_t n, void *context) {
    Buffer *answer = context;

    buffer_append(answer, data, MIN(size * n, ANSWER_KEPT - answer->size));
    return size * n;
}

/* curl(1) reads these variables, and libcurl does not. */
static void choose_authorities(CURL *curl) {
    const char *bundle = getenv("CURL_CA_BUNDLE"), *file = isempty(bundle) ? getenv("SSL_CERT_FILE") : bundle;

    if (!isempty(file))
        (void)curl_easy_setopt(curl, CURLOPT_CAINFO, file);
    if (isempty(bundle) && !isempty(getenv("SSL_CERT_DIR")))
        (void)curl_easy_setopt(curl, CURLOPT_CAPATH, getenv("SSL_CERT_DIR"));
}

HttpResult http_post(CURLU *url, const char *const *headers, const char *body, long timeout_seconds) {
    _cleanup_(curl_slist_free_allp) struct curl_slist *list = NULL;
    _cleanup_(curl_easy_cleanupp) CURL *curl = must_allocate(curl_easy_init());
    _cleanup_(buffer_done) Buffer answer = {};
    curl_off_t wait = 0;
    HttpResult result = {};

    STRV_FOREACH(header, headers)
        list = must_allocate(curl_slist_append(list, *header));

    /* Redirects are not followed, so the key goes only where the crontab says. */
    (void)curl_easy_setopt(curl, CURLOPT_CURLU, url);
    (void)curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body);
    (void)curl_easy_setopt(curl, CURLOPT_HTTPHEADER, list);
    (void)curl_easy_setopt(curl, CURLOPT_USERAGENT, "crontimer/" PROJECT_VERSION);
    (void)curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, keep_beginning);
    (void)curl_easy_setopt(curl, CURLOPT_WRITEDATA, &answer);
    (void)curl_easy_setopt(curl, CURLOPT_TIMEOUT, timeout_seconds);
    choose_authorities(curl);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    /* Or it would wait, past the timeout, for a name lookup that hangs. */
    (void)curl_easy_setopt(curl, CURLOPT_QUICK_EXIT, 1L);
#endif

    /* The error buffer would say more, but names the host. */
    CURLcode r = curl_easy_perform(curl);
    if (r != CURLE_OK)
        return (HttpResult){.problem = xstrdup(curl_easy_strerror(r))};

    (void)curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &result.status);
    (void)curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &wait);
    result.wait = (time_t)MAX(wait, 0);

    /* That is how Healthchecks says that it has ignored a ping. */
    if (streq_ptr(answer.data, "OK (not found)") || streq_ptr(answer.data, "OK (rate limited)"))
        result.problem = xasprintf("the server answered \"%s\"", answer.data);
    else if (result.status / 100 != 2)
        result.problem = xasprintf("the server answered with HTTP status %li", result.status);
    return result;
}
