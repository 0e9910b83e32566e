/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/strv.h"
#include "job-support.h"
#include "systemd/job-settings.h"

#define ETC "/etc/systemd/system/"
#define RUN "/run/systemd/system/"
#define USR "/usr/lib/systemd/system/"
#define SOME "[Service]\nNice=1\n"

static void put_link(const char *root, const char *name, const char *target) {
    _cleanup_free_ char *path = path_below(root, name);

    scratch_put(root, name, "");
    assert_int_equal(unlink(path), 0);
    assert_int_equal(symlink(target, path), 0);
}

static bool has_settings(const char *root, const char *name) {
    _cleanup_(drop_ins_freep) DropIns *index = drop_ins_load(root);

    return job_has_settings(&(Job){.name = name}, index);
}

static void assert_entries(const UnitEntries *entries, const char *expected) {
    _cleanup_(buffer_done) Buffer text = {};

    FOREACH_ARRAY(entry, entries->items, entries->n)
        buffer_printf(&text, "%s:%u%s [%s] %s=%s\n", entry->path, entry->line, entry->type_wide ? " all" : "",
                      entry->section, entry->key, entry->value ?: "(none)");
    assert_string_equal(text.data, expected);
}

TEST(drop_ins_come_in_order_and_override_by_name) {
    _cleanup_(scratch_remove) char *root = scratch_new();

    scratch_put(root, USR "service.d/10-all.conf", SOME);
    scratch_put(root, ETC "service.d/20-a.conf", SOME); /* the type's loses to any other */
    scratch_put(root, USR "cron-.service.d/20-a.conf", SOME);
    scratch_put(root, RUN "cron-a-b.service.d/30-b.conf", SOME); /* the directory counts before the prefix */
    scratch_put(root, ETC "cron-a-.service.d/30-b.conf", SOME);
    scratch_put(root, ETC "cron-.service.d/30-b.conf", SOME);
    scratch_put(root, USR "cron-.service.d/40-masked.conf", SOME);
    put_link(root, ETC "cron-a-b.service.d/40-masked.conf", "/dev/null");
    scratch_put(root, "/etc/systemd/system.control/cron-a-b.service.d/05-Nice.conf", SOME);
    STRV_FOREACH(other, WORDS(ETC "cron-a-b.service.d/x.conf~", ETC "cron-a-b.service.d/.#x.conf",
                              ETC "cron-a.service.d/x.conf", ETC "cron-a-b.timer.d/x.conf",
                              "/run/systemd/generator/cron-a-b.service.d/x.conf"))
        scratch_put(root, *other, SOME);
    put_link(root, ETC "cron-a-b.service.requires/db.service", "/nowhere/db.service");

    _cleanup_(drop_ins_freep) DropIns *index = drop_ins_load(root);
    _cleanup_(unit_drop_ins_done) UnitDropIns found = drop_ins_find(index, "cron-a-b", "service");
    _cleanup_(unit_entries_done) UnitEntries entries = {};

    assert_null(found.replacement);
    assert_int_equal(unit_entries_read(&entries, &found), 0);
    assert_entries(&entries, "/etc/systemd/system.control/cron-a-b.service.d/05-Nice.conf:2 [Service] Nice=1\n"
                             "/usr/lib/systemd/system/service.d/10-all.conf:2 all [Service] Nice=1\n"
                             "/usr/lib/systemd/system/cron-.service.d/20-a.conf:2 [Service] Nice=1\n"
                             "/etc/systemd/system/cron-a-.service.d/30-b.conf:2 [Service] Nice=1\n"
                             "/etc/systemd/system/cron-a-b.service.requires/db.service:0 [Unit] Requires=db.service\n");
}

TEST(only_drop_ins_for_jobs_are_settings) {
    _cleanup_(scratch_remove) char *root = scratch_new();

    scratch_put(root, USR "service.d/10-all.conf", SOME);
    assert_false(has_settings(root, "cron-a-b"));
    put_link(root, ETC "cron-.service.d/10-all.conf", "/dev/null");
    scratch_put(root, ETC "cron.service.d/x.conf", SOME);
    assert_false(has_settings(root, "cron-a-b"));
    scratch_put(root, ETC "cron-a-.service.d/x.conf", SOME);
    assert_true(has_settings(root, "cron-a-b"));
    assert_false(has_settings(root, "cron-ab-b"));
    assert_false(job_has_settings(&(Job){.name = "cron-none-such"}, NULL));
}

TEST(a_unit_file_replaces_ours_only_from_an_earlier_directory) {
    _cleanup_(scratch_remove) char *root = scratch_new();

    scratch_put(root, ETC "cron-a.service", SOME);
    put_link(root, RUN "cron-b.service", "/dev/null");
    scratch_put(root, USR "cron-c.service", SOME);

    _cleanup_(drop_ins_freep) DropIns *index = drop_ins_load(root);
    _cleanup_(unit_drop_ins_done) UnitDropIns a = drop_ins_find(index, "cron-a", "service"),
                                              b = drop_ins_find(index, "cron-b", "service"),
                                              c = drop_ins_find(index, "cron-c", "service");
    assert_string_equal(a.replacement, ETC "cron-a.service");
    assert_false(a.masked);
    assert_true(b.masked);
    assert_null(c.replacement);
}

TEST(unit_text_is_read_as_systemd_reads_it) {
    _cleanup_(unit_entries_done) UnitEntries entries = {};

    unit_entries_parse(&entries,
                       "\xef\xbb\xbf"
                       "A=1\r\n [Service] \n; x \\\n B = two \\\n# between\nparts # text \nC=\\\\\nD\nB=\nE=\\",
                       "f");
    assert_entries(&entries, "f:1 [] A=1\nf:4 [Service] B=two  parts # text\nf:7 [Service] C=\\\\\n"
                             "f:8 [Service] D=(none)\nf:9 [Service] B=\nf:10 [Service] E=\n");
    assert_int_equal(unit_entries_last(&entries, "Service", "B")->line, 9);
    assert_null(unit_entries_last(&entries, "Service", "A"));
}

static bool allows_idle_start(const char *file, const char *text) {
    _cleanup_(scratch_remove) char *root = scratch_new();

    scratch_put(root, file, text);

    _cleanup_(drop_ins_freep) DropIns *index = drop_ins_load(root);
    _cleanup_(job_settings_done) JobSettings settings =
        job_settings_read_with(&(Job){.user = "root", .source.path = "f"}, "cron-a", index, &(UnitEntries){});
    return job_settings_allow_idle_start(&settings);
}

TEST(a_start_is_queued_only_if_it_does_nothing_without_a_run) {
    STRV_FOREACH(text, WORDS(SOME, "[Service]\nStateDirectory=a\nRestart=no", "[Unit]\nOnSuccess=a\nOnFailure=b"))
        assert_true(allows_idle_start(ETC "cron-a.service.d/a.conf", *text));
    STRV_FOREACH(text, WORDS("[Unit]\nWants=a", "[Unit]\nConflicts=a", "[Unit]\nConditionACPower=yes",
                             "[Service]\nWorkingDirectory=/mnt", "[Service]\nExecStopPost=a",
                             "[Service]\nRestart=on-failure", "[Unit]\nOnFailure=a\n[Service]\nStateDirectory=a"))
        assert_false(allows_idle_start(ETC "cron-a.service.d/a.conf", *text));
    assert_false(allows_idle_start(ETC "service.d/a.conf", "[Unit]\nRequires=a"));
    assert_false(allows_idle_start(ETC "cron-a.service.wants/b.service", "x"));
    assert_false(allows_idle_start(ETC "cron-a.service", ""));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(drop_ins_come_in_order_and_override_by_name),
        cmocka_unit_test(only_drop_ins_for_jobs_are_settings),
        cmocka_unit_test(a_unit_file_replaces_ours_only_from_an_earlier_directory),
        cmocka_unit_test(unit_text_is_read_as_systemd_reads_it),
        cmocka_unit_test(a_start_is_queued_only_if_it_does_nothing_without_a_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
