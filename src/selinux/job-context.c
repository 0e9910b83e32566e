/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>

#include "base/alloc.h"
#include "base/log.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/settings.h"
#include "selinux/job-context.h"
#include "selinux/kernel.h"
#include "selinux/policy.h"

/* The policy names the contexts of jobs only for this domain. For any other it answers with that of a login. */
#define CRON_DOMAIN "crond_t"

typedef enum Part {
    PART_USER,
    PART_ROLE,
    PART_TYPE,
} Part;

static char *context_part(const char *context, Part part) {
    for (Part skipped = 0; skipped < part && strchr(context, ':'); skipped++)
        context = strchr(context, ':') + 1;
    return xstrndup(context, strcspn(context, ":"));
}

static char *failure(int error, const char *what) {
    return xasprintf("%s: %s", what, strerror(-error));
}

static char *list_candidates(const Job *job, char ***ret) {
    _cleanup_free_ char *own = NULL;
    char *context;

    int r = policy_own_context(&own);
    if (r < 0)
        return failure(r, "cannot read the runner's SELinux context");

    _cleanup_free_ char *user = context_part(own, PART_USER), *role = context_part(own, PART_ROLE),
                        *type = context_part(own, PART_TYPE);
    if (!streq(type, CRON_DOMAIN))
        return xasprintf("SELinux has put the runner in %s, not in " CRON_DOMAIN "; install crontimer-selinux", type);

    if (job->source.format == FORMAT_USER)
        r = policy_account_contexts(job->user, ret);
    else if ((r = policy_role_context(user, role, &context)) >= 0)
        strv_consume(ret, context);
    return r < 0 ? failure(r, "SELinux has no context for the job") : NULL;
}

/* A crontab is a program of sorts, so its label must be one through which the domain can be entered. anacron checks
 * nothing, and the jobs for /etc/cron.daily and the like have no file. */
static char *choose_by_label(const Job *job, char *const *candidates, char **ret) {
    const char *label = job->source.selinux_label;

    *ret = xstrdup(candidates[0]);
    if (job->source.format == FORMAT_ANACRON || *job->source.path != '/')
        return NULL;
    if (!label)
        return xasprintf("%s has no SELinux label", job->source.path);

    STRV_FOREACH(candidate, candidates) {
        if (policy_allows(*candidate, label, "file", "entrypoint")) {
            free(*ret);
            *ret = xstrdup(*candidate);
            return NULL;
        }
        if (job->source.dialect == DIALECT_CRONIE)
            break;
    }
    return xasprintf("SELinux does not let %s run the jobs of %s, whose label is %s", *ret, job->source.path, label);
}

static char *take_level(const Job *job, char **context) {
    const char *level = env_get(job->variables, "MLS_LEVEL");

    if (!level || job->source.dialect != DIALECT_CRONIE || job->source.format == FORMAT_ANACRON)
        return NULL;

    _cleanup_free_ char *user = context_part(*context, PART_USER), *role = context_part(*context, PART_ROLE),
                        *type = context_part(*context, PART_TYPE), *raw = NULL,
                        *wanted = xasprintf("%s:%s:%s:%s", user, role, type, level);
    if (policy_raw_context(wanted, &raw) < 0 ||
        (!streq(raw, *context) && !policy_allows(*context, raw, "context", "contains")))
        return xasprintf("MLS_LEVEL is not within the SELinux context %s", *context);

    free(*context);
    *context = TAKE_PTR(raw);
    return NULL;
}

/* systemd acts on such settings outside any user's context, and root too can be confined. */
static char *check_settings_of_root(const Job *job, const char *context) {
    _cleanup_free_ char *label = NULL;

    if (!job->settings || job->source.format != FORMAT_USER || settings_are_plain_users(job) ||
        (policy_file_label("/etc/cron.d", &label) >= 0 && policy_allows(context, label, "dir", "add_name")))
        return NULL;
    return xasprintf("SELinux does not let %s write to /etc/cron.d, so root's own crontab cannot hold settings",
                     context);
}

static char *find(const Job *job, char **context) {
    _cleanup_(strv_freep) char **candidates = NULL;

    int r = policy_open();
    if (r <= 0)
        return r < 0 ? failure(r, "cannot use libselinux") : NULL;

    char *refusal = list_candidates(job, &candidates);
    if (!candidates)
        return refusal ?: xstrdup("SELinux has no context for the job");

    refusal = choose_by_label(job, candidates, context);
    if (!refusal)
        refusal = take_level(job, context);
    return refusal ?: check_settings_of_root(job, *context);
}

char *job_context_find(const Job *job, char **ret) {
    _cleanup_free_ char *context = NULL, *refusal = find(job, &context);

    if (refusal && selinux_mode() == SELINUX_ENFORCING)
        return TAKE_PTR(refusal);
    if (refusal)
        log_warning("%s would not run if SELinux were enforcing: %s.", job->name, refusal);
    *ret = TAKE_PTR(context);
    return NULL;
}

bool program_has_own_domain(const char *path) {
    _cleanup_free_ char *own = NULL, *next = NULL;

    if (policy_open() <= 0 || policy_own_context(&own) < 0 || policy_new_context(own, path, "process", &next) < 0)
        return false;

    _cleanup_free_ char *type = context_part(next, PART_TYPE);
    return !streq(type, CRON_DOMAIN);
}
