/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <sha1.h>
#include <systemd/sd-id128.h>

#include "base/alloc.h"
#include "base/log.h"
#include "base/strv.h"
#include "base/text.h"
#include "notify/expectation.h"
#include "notify/monitor.h"

#define TIMEOUT_SECONDS 5
#define CRONRADAR_KEY_PREFIX "ck_app_"
#define CRONRADAR_GRACE_MIN 60
#define CRONRADAR_RUN_ID_MAX 128
#define CRONRADAR_SCHEDULE_MAX 200

/* NULL if it is missing. */
static char *url_part(CURLU *url, CURLUPart part) {
    char *found = NULL;

    if (curl_url_get(url, part, &found, 0) == CURLUE_OUT_OF_MEMORY)
        out_of_memory();
    char *copy = isempty(found) ? NULL : xstrdup(found);
    curl_free(found);
    return copy;
}

/* The URL has been parsed, so only memory can be lacking. */
static void url_set(CURLU *url, CURLUPart part, const char *value, unsigned flags) {
    if (curl_url_set(url, part, value, flags) == CURLUE_OUT_OF_MEMORY)
        out_of_memory();
}

static void url_add_parameter(CURLU *url, const char *name, const char *value) {
    _cleanup_free_ char *pair = xasprintf("%s=%s", name, value);

    url_set(url, CURLUPART_QUERY, pair, CURLU_APPENDQUERY | CURLU_URLENCODE);
}

/* For a path that ends in /ping/NAME, returns NAME. */
static const char *name_after_ping(const char *path) {
    const char *slash = strrchr(path, '/');
    size_t n = strlen("/ping");

    return slash && (size_t)(slash - path) >= n && startswith(slash - n, "/ping/") ? slash + 1 : NULL;
}

/* A line with another scheme is reported, but its variable is still set, and libcurl speaks many protocols. */
static bool is_http(CURLU *url) {
    _cleanup_free_ char *scheme = url_part(url, CURLUPART_SCHEME);

    return scheme && word_in(scheme, "http https");
}

int monitor_locate(Monitor *monitor) {
    const char *address = env_get(monitor->job->variables, "CRON_PING");
    const char *key = env_get(monitor->job->variables, "CRONRADAR_API_KEY");

    monitor->url = must_allocate(curl_url());
    if (!address || curl_url_set(monitor->url, CURLUPART_URL, address, 0) != CURLUE_OK || !is_http(monitor->url))
        return log_failure(EINVAL, "Cannot check in for %s: CRON_PING is not a valid URL for HTTP or HTTPS",
                           monitor->job->name);

    char *path = monitor->path = url_part(monitor->url, CURLUPART_PATH) ?: xstrdup("");
    for (size_t n = strlen(path); n > 0 && path[n - 1] == '/'; n--)
        path[n - 1] = '\0';

    /* CronRadar's short form, /ping/NAME/API-KEY */
    char *last = strrchr(path, '/');
    if (last && startswith(last + 1, CRONRADAR_KEY_PREFIX)) {
        url_set(monitor->url, CURLUPART_USER, last + 1, 0);
        *last = '\0';
    }

    _cleanup_free_ char *user = url_part(monitor->url, CURLUPART_USER);
    _cleanup_free_ char *password = url_part(monitor->url, CURLUPART_PASSWORD);
    const char *name = name_after_ping(path);

    /* A Healthchecks of one's own is at /ping/UUID, and must not get a key that is meant for other lines. */
    bool use_key = name && !user && !isempty(key) && sd_id128_from_string(name, &(sd_id128_t){}) < 0;
    if (use_key)
        url_set(monitor->url, CURLUPART_USER, key, CURLU_URLENCODE);
    monitor->cronradar = name && (user || use_key) && !password;
    return 0;
}

void monitor_done(Monitor *monitor) {
    curl_url_cleanup(monitor->url);
    free(monitor->path);
}

/* Version 5, in the namespace of URLs (RFC 4122). */
static char *uuid_of(const char *name) {
    sd_id128_t id = SD_ID128_MAKE(6b, a7, b8, 11, 9d, ad, 11, d1, 80, b4, 00, c0, 4f, d4, 30, c8);
    uint8_t digest[SHA1_DIGEST_LENGTH];
    SHA1_CTX context;

    SHA1Init(&context);
    SHA1Update(&context, id.bytes, sizeof id.bytes);
    SHA1Update(&context, (const uint8_t *)name, strlen(name));
    SHA1Final(digest, &context);

    memcpy(id.bytes, digest, sizeof id.bytes);
    id.bytes[6] = (id.bytes[6] & 0x0f) | 0x50;
    id.bytes[8] = (id.bytes[8] & 0x3f) | 0x80;
    return xasprintf(SD_ID128_UUID_FORMAT_STR, SD_ID128_FORMAT_VAL(id));
}

static bool has_parameter(CURLU *url, const char *name) {
    _cleanup_free_ char *query = url_part(url, CURLUPART_QUERY);
    _cleanup_free_ char *all = xasprintf("&%s", query ?: ""), *wanted = xasprintf("&%s=", name);

    return strstr(all, wanted);
}

/* What the user has put into the URL stands. */
static void add_schedule(const Monitor *monitor, CURLU *url) {
    Expectation expectation =
        has_parameter(url, "schedule") ? (Expectation){} : expectation_of_job(monitor->job, time_now());
    _cleanup_free_ char *fields = expectation.fields;
    time_t grace = monitor->job->options.grace;

    if (fields && strlen(fields) <= CRONRADAR_SCHEDULE_MAX)
        url_add_parameter(url, "schedule", fields);
    else if (grace == 0)
        return;

    _cleanup_free_ char *seconds =
        xasprintf("%jd", (intmax_t)(expectation.slack + MAX(grace ?: monitor->usual_duration, CRONRADAR_GRACE_MIN)));
    if (!has_parameter(url, "gracePeriod"))
        url_add_parameter(url, "gracePeriod", seconds);
}

void monitor_tell(const Monitor *monitor, const Run *run) {
    if (run->result == RESULT_IDLE)
        return; /* it has neither failed, nor done its work */

    bool started = run->result == RESULT_NONE, failed = !started && run->result != RESULT_SUCCESS;
    const char *suffix = started ? "/start" : failed ? "/fail" : monitor->cronradar ? "/complete" : "";
    _cleanup_(curl_url_cleanupp) CURLU *url = must_allocate(curl_url_dup(monitor->url));
    _cleanup_free_ char *path = xasprintf("%s%s", monitor->path, suffix), *uuid = uuid_of(monitor->run_id);
    _cleanup_free_ char *outcome = started ? xstrdup("started") : run_describe_result(run);
    _cleanup_free_ char *message = xasprintf("%s %s", monitor->run_id, outcome);

    url_set(url, CURLUPART_PATH, *path ? path : "/", 0);
    if (monitor->cronradar) {
        add_schedule(monitor, url);
        url_add_parameter(url, "run_id", strlen(monitor->run_id) <= CRONRADAR_RUN_ID_MAX ? monitor->run_id : uuid);
        if (failed)
            url_add_parameter(url, "message", outcome);
    } else
        url_add_parameter(url, "rid", uuid);

    const char *type = monitor->cronradar ? "Content-Type:" : "Content-Type: text/plain; charset=utf-8";
    _cleanup_free_ char *problem =
        http_post(url, WORDS(type), monitor->cronradar ? "" : message, TIMEOUT_SECONDS).problem;
    if (problem)
        log_warning("Cannot report the %s of %s: %s", started ? "start" : "end", monitor->run_id, problem);
}
