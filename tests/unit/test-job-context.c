/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rules by which a job gets its context, against a small made-up policy. The scenarios "selinux" and
 * "selinux-more" use a real one. */

#include <errno.h>

#include "base/alloc.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/periodic.h"
#include "selinux/job-context.h"
#include "selinux/kernel.h"
#include "selinux/policy.h"
#include "support.h"

#define CROND "system_u:system_r:crond_t:s0"
#define SYSTEM "system_u:system_r:system_cronjob_t:s0"
#define STAFF "staff_u:staff_r:staff_t:s0-s0:c0.c9"
#define SECOND "staff_u:staff_r:cronjob_t:s0"

static struct {
    SelinuxMode mode;
    const char *own;
} host;

SelinuxMode selinux_mode(void) {
    return host.mode;
}

int policy_open(void) {
    return host.mode != SELINUX_OFF;
}

static int give(const char *text, char **ret) {
    *ret = xstrdup(text);
    return 0;
}

int policy_own_context(char **ret) {
    return give(host.own, ret);
}

int policy_file_label(const char *path, char **ret) {
    return give(path, ret);
}

int policy_raw_context(const char *context, char **ret) {
    return give(context, ret);
}

int policy_account_contexts(const char *account, char ***ret) {
    if (streq(account, "unmapped"))
        return -ENOENT;
    strv_extend(ret, WORDS(STAFF, SECOND));
    return 0;
}

int policy_role_context(const char *user, const char *role, char **ret) {
    return streq(user, "system_u") && streq(role, "system_r") ? give(SYSTEM, ret) : -EINVAL;
}

bool policy_allows(const char *source, const char *target, const char *class, const char *permission) {
    _cleanup_free_ char *rule = xasprintf("%s>%s>%s>%s", source, target, class, permission);

    return word_in(rule, SYSTEM ">system>file>entrypoint " STAFF ">staff>file>entrypoint " SECOND
                                ">second>file>entrypoint " STAFF ">staff_u:staff_r:staff_t:s0:c3>context>contains");
}

int policy_new_context(const char *source, const char *path, const char *class, char **ret) {
    return give(streq(path, "/sendmail") && streq(class, "process") ? "system_u:system_r:mail_t:s0" : source, ret);
}

static Job job_from(Format format, Dialect dialect, const char *label) {
    host.mode = SELINUX_ENFORCING;
    host.own = CROND;
    return (Job){
        .name = "job",
        .user = "alice",
        .source = {.path = "/table", .format = format, .dialect = dialect, .selinux_label = label},
    };
}

static void expect_context(Job job, const char *expected) {
    _cleanup_free_ char *context = NULL, *refusal = job_context_find(&job, &context);

    assert_string_equal(refusal ?: context ?: "none", expected);
}

static void expect_refusal(Job job, const char *part) {
    _cleanup_free_ char *context = NULL, *refusal = job_context_find(&job, &context);

    assert_null(context);
    assert_non_null(strstr(refusal ?: "", part));
}

TEST(test_the_crontab_decides_and_not_the_user_of_the_line) {
    expect_context(job_from(FORMAT_SYSTEM, DIALECT_DEBIAN, "system"), SYSTEM);
    expect_context(job_from(FORMAT_USER, DIALECT_DEBIAN, "staff"), STAFF);
    expect_context(job_from(FORMAT_USER, DIALECT_CRONIE, "staff"), STAFF);
    expect_refusal(job_from(FORMAT_SYSTEM, DIALECT_DEBIAN, "staff"), "whose label is staff");
    expect_refusal(job_from(FORMAT_USER, DIALECT_DEBIAN, "system"), "whose label is system");
    expect_refusal(job_from(FORMAT_USER, DIALECT_DEBIAN, NULL), "has no SELinux label");
}

TEST(test_only_debian_tries_further_contexts) {
    expect_context(job_from(FORMAT_USER, DIALECT_DEBIAN, "second"), SECOND);
    expect_refusal(job_from(FORMAT_USER, DIALECT_CRONIE, "second"), "whose label is second");
}

TEST(test_periodic_jobs_need_no_label) {
    Job job = job_from(FORMAT_SYSTEM, DIALECT_DEBIAN, NULL);

    job.source.path = PERIODIC_SOURCE;
    expect_context(job, SYSTEM);
    expect_context(job_from(FORMAT_ANACRON, DIALECT_CRONIE, "etc"), SYSTEM);
}

TEST(test_level) {
    Job job = job_from(FORMAT_USER, DIALECT_CRONIE, "staff");

    job.variables = (char *const *)WORDS("MLS_LEVEL=s0:c3");
    expect_context(job, "staff_u:staff_r:staff_t:s0:c3");
    job.variables = (char *const *)WORDS("MLS_LEVEL=s0:c77");
    expect_refusal(job, "MLS_LEVEL");
    job.source.dialect = DIALECT_DEBIAN;
    expect_context(job, STAFF);
}

TEST(test_a_confined_root_has_no_settings) {
    Job job = job_from(FORMAT_USER, DIALECT_DEBIAN, "staff");

    job.settings = (char *const *)WORDS("MemoryMax=1G");
    expect_context(job, STAFF);
    job.user = "root";
    expect_refusal(job, "cannot hold settings");
}

TEST(test_modes) {
    Job job = job_from(FORMAT_USER, DIALECT_DEBIAN, "wrong");

    host.mode = SELINUX_PERMISSIVE;
    expect_context(job, STAFF);
    job.user = "unmapped";
    expect_context(job, "none");
    host.mode = SELINUX_ENFORCING;
    expect_refusal(job, "no context");
    host.own = "system_u:system_r:initrc_t:s0";
    expect_refusal(job, "install crontimer-selinux");
    host.mode = SELINUX_OFF;
    expect_context(job, "none");
}

TEST(test_own_domain) {
    (void)job_from(FORMAT_USER, DIALECT_DEBIAN, NULL);
    assert_true(program_has_own_domain("/sendmail"));
    assert_false(program_has_own_domain("/script"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_crontab_decides_and_not_the_user_of_the_line),
        cmocka_unit_test(test_only_debian_tries_further_contexts),
        cmocka_unit_test(test_periodic_jobs_need_no_label),
        cmocka_unit_test(test_level),
        cmocka_unit_test(test_a_confined_root_has_no_settings),
        cmocka_unit_test(test_modes),
        cmocka_unit_test(test_own_domain),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
