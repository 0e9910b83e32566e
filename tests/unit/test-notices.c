/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>

#include "base/strv.h"
#include "crontab/targets.h"
#include "job-support.h"
#include "query/courier.h"
#include "query/notice-json.h"
#include "state/notice-queue.h"

#define URL "https://example.org/hidden"

TEST(values_that_fit) {
    static const struct {
        const char *value;
        int n;
    } cases[] = {
        {"", 0},
        {"/bin/tell", 1},
        {" " URL "\tntfy+http://a/b  slack+" URL " discord+" URL, 4},
        {"/1 /2 /3 /4 /5 /6 /7 /8", 8},
        {"/1 /2 /3 /4 /5 /6 /7 /8 /9", -EINVAL},
        {"1", -EINVAL},
        {"ops@example.org", -EINVAL},
        {"tell", -EINVAL},
        {"/var/spool/", -EINVAL},
        {"/bin/tell --loud", -EINVAL},
        {URL " # comment", -EINVAL},
        {"https://", -EINVAL},
        {"https:///a", -EINVAL},
        {"ntfy://a/b", -EINVAL},
        {"ntfy+/bin/tell", -EINVAL},
        {"slack+ftp://a/b", -EINVAL},
        {URL "\r", -EINVAL},
        {URL "\xff", -EINVAL},
    };

    FOREACH_ARRAY(c, cases, ELEMENTSOF(cases)) {
        _cleanup_(strv_freep) char **targets = NULL;

        assert_int_equal(targets_split(c->value, &targets) ?: (int)strv_length(targets), c->n);
    }

    _cleanup_free_ char *longest = xasprintf("/%0*i", TARGET_LENGTH_MAX - 1, 0), *past = text_join(longest, "0", NULL);
    assert_int_equal(target_parse(longest, NULL), TARGET_PROGRAM);
    assert_int_equal(target_parse(past, NULL), -EINVAL);
}

TEST(which_variables_are_secret) {
    assert_true(variable_is_secret("CRON_NOTIFY=" URL));
    assert_true(variable_is_secret("CRON_NOTIFY=slak+" URL));
    assert_true(variable_is_secret("CRON_PING=" URL));
    assert_false(variable_is_secret("CRON_NOTIFY=1"));
    assert_false(variable_is_secret("CRON_NOTIFY_X=" URL));
}

static Notice failure_of(const Job *job) {
    Notice notice = notice_new(EVENT_FAILED, job);

    notice.time = utc("2027-06-01T12:00:02Z") * USEC_PER_SEC;
    notice.since = utc("2027-06-01T12:00:02Z");
    notice.count = 1;
    notice.run = (Run){.slot = utc("2027-06-01T12:00:00Z"), .duration = 2000000, .result = RESULT_FAILURE, .status = 3};
    notice.run.started = notice.run.slot * USEC_PER_SEC;
    notice.usage = (Usage){.cpu = 7, .peak_memory = 4096, .tries = 2};
    return notice;
}

static Crontab *two_jobs(void) {
    Crontab *crontab = parse_as("CRON_NOTIFY=" URL "\n0 12 * * * alice backup hidden\n0 12 * * * bob b\n",
                                FORMAT_SYSTEM, DIALECT_DEBIAN);

    crontab->jobs[0].name = "cron-site-a";
    crontab->jobs[1].name = "cron-site-b";
    return crontab;
}

TEST(a_notice_keeps_its_facts_and_no_secret) {
    _cleanup_(crontab_freep) Crontab *crontab = two_jobs();
    _cleanup_(notice_done) Notice notice = failure_of(crontab->jobs), read = {};
    _cleanup_(buffer_done) Buffer text = {};

    notice_set(&notice, NOTICE_PROBLEM, "a\nevent=recovered");
    notice_format(&notice, &text);
    assert_null(strstr(text.data, "hidden"));
    assert_int_equal(notice_parse(text.data, &read), 0);
    assert_int_equal(read.origin, notice_origin(&crontab->jobs[0]));
    assert_int_not_equal(read.origin, notice_origin(&crontab->jobs[1]));

    _cleanup_(json_decrefp) json_t *object = notice_to_json(&read);
    assert_contains(json_string_value(json_object_get(object, "message")), " failed with status 3.");
    STRV_FOREACH(key, WORDS("message", "host", "started"))
        assert_int_equal(json_object_del(object, *key), 0);
    _cleanup_free_ char *dumped = json_dumps(object, JSON_COMPACT);
    assert_string_equal(
        dumped, "{\"job\":\"cron-site-a\",\"run_id\":\"cron-site-a@2027-06-01T12:00:00Z\",\"slot\":\"2027-06-01T12:"
                "00:00Z\",\"trigger\":\"timer\",\"result\":\"failure\",\"failed\":true,\"exit_status\":3,\"signal\":"
                "null,\"lateness_usec\":0,\"duration_usec\":2000000,\"cpu_usec\":7,\"memory_peak_bytes\":4096,"
                "\"tries\":2,\"event\":\"failed\",\"time\":\"2027-06-01T12:00:02Z\",\"since\":\"2027-06-01T12:00:"
                "02Z\",\"count\":1,\"file\":\"/etc/cron.d/site\",\"line\":2,\"user\":\"alice\",\"schedule\":\"0 12 "
                "* * *\",\"zone\":\"UTC\"}");
}

TEST(a_damaged_notice_is_refused) {
#define NAMES "event=failed\ntrigger=timer\nresult=none\nreason=none\n"
    STRV_FOREACH(text, WORDS("", "\n\n=", NAMES, NAMES "job=a\nslot=99999999999999", NAMES "job=a\ncount=-1",
                             NAMES "job=a\ntime=1x", "event=none\n" NAMES "job=a", "result=odd\n" NAMES "job=a")) {
        _cleanup_free_ char *copy = xstrdup(*text);

        assert_int_equal(notice_parse(copy, &(Notice){}), -EBADMSG);
    }
}

static char *new_host(void) {
    char *root = scratch_new();

    scratch_put(root, RUNTIME_DIR "/.made", "");
    scratch_put(root, STATE_DIR "/.made", "");
    return root;
}

/* The `count` of each, which these tests use as a serial number. */
static void assert_queue(const char *root, const char *expected) {
    _cleanup_(strv_freep) char **names = NULL;
    _cleanup_(buffer_done) Buffer counts = {};

    assert_int_equal(notice_queue_list(root, &names), 0);
    STRV_FOREACH(name, names) {
        _cleanup_(notice_done) Notice notice = {};

        assert_int_equal(notice_queue_read(root, *name, &notice), 0);
        buffer_printf(&counts, "%u ", notice.count);
    }
    assert_string_equal(counts.data ?: "", expected);
}

static void add(const char *root, const Job *job, unsigned serial, usec_t earlier) {
    _cleanup_(notice_done) Notice notice = failure_of(job);

    notice.count = serial;
    notice.time -= earlier;
    assert_int_equal(notice_queue_add(root, &notice), 0);
}

static void reboot_host(const char *root) {
    char *run = path_below(root, RUNTIME_NOTICE_DIR);

    scratch_remove(&run);
}

TEST(the_queue_keeps_its_order_across_clock_steps_and_boots) {
    _cleanup_(crontab_freep) Crontab *crontab = two_jobs();
    _cleanup_(scratch_remove) char *root = new_host();
    _cleanup_(strv_freep) char **names = NULL;

    add(root, crontab->jobs, 1, 0);
    add(root, crontab->jobs, 2, SEC_PER_DAY * USEC_PER_SEC);
    reboot_host(root);
    add(root, crontab->jobs, 3, -USEC_PER_SEC);
    assert_int_equal(notice_queue_save(root), 0);
    assert_queue(root, "1 2 3 ");

    assert_int_equal(notice_queue_list(root, &names), 0);
    notice_queue_remove(root, names[0]);
    assert_int_equal(notice_queue_save(root), 0);
    assert_queue(root, "2 3 ");
    reboot_host(root);
    assert_int_equal(notice_queue_restore(root), 0);
    assert_queue(root, "2 3 ");
}

TEST(a_notice_waits_in_run_for_a_disk_that_fails) {
    _cleanup_(crontab_freep) Crontab *crontab = two_jobs();
    _cleanup_(scratch_remove) char *root = new_host();
    _cleanup_free_ char *obstacle = path_below(root, NOTICE_DIR);

    scratch_put(root, NOTICE_DIR, "no directory");
    add(root, crontab->jobs, 1, 0);
    assert_int_equal(notice_queue_save(root), -ENOTDIR);
    assert_int_equal(unlink(obstacle), 0);
    assert_int_equal(notice_queue_save(root), 0);
    reboot_host(root);
    assert_int_equal(notice_queue_restore(root), 0);
    assert_queue(root, "1 ");
}

TEST(a_user_pushes_out_only_their_own) {
    _cleanup_(crontab_freep) Crontab *crontab = two_jobs();
    _cleanup_(scratch_remove) char *root = new_host();
    _cleanup_(buffer_done) Buffer expected = {};

    add(root, &crontab->jobs[1], 0, 0);
    buffer_puts(&expected, "0 ");
    for (unsigned serial = 1; serial <= NOTICES_PER_USER_MAX + 2; serial++) {
        add(root, &crontab->jobs[0], serial, 0);
        if (serial > 2)
            buffer_printf(&expected, "%u ", serial);
    }
    assert_queue(root, expected.data);
    reboot_host(root);
    assert_int_equal(notice_queue_restore(root), 0);
    assert_queue(root, expected.data);
}

TEST(the_hosts_file) {
    static const struct {
        const char *text;
        mode_t mode;
        const char *problem;
        size_t n_routes;
    } cases[] = {
        {"CRON_NOTIFY=" URL " /bin/tell\n", 0600, NULL, 2},
        {"\xef\xbb\xbf# ops\r\nCRON_NOTIFY = \"" URL "\"\r\nhttps_proxy=http://proxy\r\n", 0400, NULL, 1},
        {"CRON_NOTIFY=" URL, 0600, NULL, 1},
        {"# CRON_NOTIFY=" URL "\n", 0600, NULL, 0},
        {"CRON_NOTIFY=" URL "\n", 0644, "mode 0600", 1},
        {"CRON_NOTIFY=" URL "\n", 0620, "mode 0600", 1},
        {"\n" URL "\n", 0600, "line 2 ", 1},
        {"NOTIFY=" URL "\n", 0600, "does not set", 1},
        {"CRON_NOTIFY=slak+" URL "\n", 0600, "not a list", 1},
        {"CRON_NOTIFY=" URL "\n@daily root hidden\n", 0600, "line 2 ", 1},
    };

    FOREACH_ARRAY(c, cases, ELEMENTSOF(cases)) {
        _cleanup_(scratch_remove) char *root = scratch_new();
        _cleanup_free_ char *path = path_below(root, HOST_TARGETS_FILE);

        scratch_put(root, HOST_TARGETS_FILE, c->text);
        assert_int_equal(chmod(path, c->mode), 0);
        _cleanup_(host_targets_done) HostTargets host = host_targets_load(root);
        _cleanup_(routes_done) Routes routes = routes_find(/* job= */ NULL, &host);

        assert_contains(host.problem ?: "none", c->problem ?: "none");
        assert_null(strstr(host.problem ?: "", "hidden"));
        assert_int_equal(routes.n, c->n_routes);
        if (routes.n > 0)
            assert_string_equal(routes.items->target, c->problem ? "" : URL);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_that_fit),
        cmocka_unit_test(which_variables_are_secret),
        cmocka_unit_test(a_notice_keeps_its_facts_and_no_secret),
        cmocka_unit_test(a_damaged_notice_is_refused),
        cmocka_unit_test(the_queue_keeps_its_order_across_clock_steps_and_boots),
        cmocka_unit_test(a_notice_waits_in_run_for_a_disk_that_fails),
        cmocka_unit_test(a_user_pushes_out_only_their_own),
        cmocka_unit_test(the_hosts_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
