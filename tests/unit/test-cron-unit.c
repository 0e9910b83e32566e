/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/strv.h"
#include "job-support.h"
#include "systemd/cron-unit.h"

#define ETC "/etc/systemd/system/"

static UnitEntries read_unit(const char *root) {
    _cleanup_(drop_ins_freep) DropIns *index = drop_ins_load(root);

    return cron_unit_read(index, DIALECT_DEBIAN);
}

/* Takes over the list. */
static void assert_list(char **list, const char *expected) {
    _cleanup_(buffer_done) Buffer text = {};

    STRV_FOREACH(item, list)
        buffer_printf(&text, "%s|", *item);
    strv_free(list);
    assert_string_equal(text.data ?: "", expected);
}

static void assert_settings(const char *root, Heritage heritage, const char *expected) {
    _cleanup_(unit_entries_done) UnitEntries entries = read_unit(root);
    _cleanup_(buffer_done) Buffer text = {};

    cron_unit_put(&entries, heritage, DIALECT_DEBIAN, &text);
    for (char *p = text.data; p && (p = strchr(p, '\n'));)
        *p = '|';
    assert_string_equal(text.data ?: "", expected);
}

TEST(each_setting_goes_where_it_acted_under_cron) {
    _cleanup_(scratch_remove) char *root = scratch_new();

    scratch_put(root, ETC "cron.service.d/a.conf",
                "[Unit]\nNice=1\n[Service]\nRestart=always\nExecStart=/bin/x\nKillMode=process\nNice=5\n"
                "IOSchedulingClass=idle\nIOWeight=10\nCPUAffinity=1\nCPUQuota=5%\nMemoryMax=1G\nTasksMax=9\n"
                "MemoryDenyWriteExecute=yes\nIPAddressDeny=any\nIPCNamespacePath=/x\nReadWritePaths=/srv\n"
                "RestrictNetworkInterfaces=lo\nSlice=a.slice\nStateDirectory=x\n");
    assert_settings(root, HERITAGE_NONE, "Restart=always|ExecStart=/bin/x|KillMode=process|");
    assert_settings(root, HERITAGE_PROCESS, "Nice=5|IOSchedulingClass=idle|CPUAffinity=1|TasksMax=9|");
    assert_settings(root, HERITAGE_SLICE,
                    "IOWeight=10|CPUQuota=5%|MemoryMax=1G|TasksMax=9|IPAddressDeny=any|RestrictNetworkInterfaces=lo|");
    assert_settings(root, HERITAGE_SANDBOX, "MemoryDenyWriteExecute=yes|IPCNamespacePath=/x|ReadWritePaths=/srv|");
    assert_settings(root, HERITAGE_LOST, "Slice=a.slice|StateDirectory=x|");
}

TEST(the_files_of_all_names_count_in_systemds_order) {
    _cleanup_(scratch_remove) char *root = scratch_new();

    scratch_put(root, ETC "cron.service", "[Service]\nNice=1\n");
    scratch_put(root, ETC "cronie.service.d/a.conf", "[Service]\nNice=2\n");
    scratch_put(root, "/usr/lib/systemd/system/cron.service.d/b.conf", "[Service]\nNice=3\n");
    scratch_put(root, ETC "crond.service.d/b.conf", "[Service]\nNice=9\n");
    scratch_put(root, ETC "crond.service.d/c.conf", "[Service]\nNice=4\n");
    scratch_put(root, ETC "service.d/d.conf", "[Service]\nNice=9\n");
    scratch_put(root, ETC "crontimer.service.d/e.conf", "[Service]\nNice=9\n");
    assert_settings(root, HERITAGE_PROCESS, "Nice=1|Nice=2|Nice=3|Nice=4|");
}

TEST(a_sandbox_that_is_turned_off_is_none) {
    _cleanup_(scratch_remove) char *root = scratch_new();

    scratch_put(root, ETC "cron.service.d/a.conf", "[Service]\nPrivateTmp=false\nProtectHome=no\n");
    assert_settings(root, HERITAGE_SANDBOX, "");
    scratch_put(root, ETC "cron.service.d/a.conf", "[Service]\nPrivateTmp=yes\n");
    assert_settings(root, HERITAGE_SANDBOX, "PrivateTmp=yes|[Unit]|JoinsNamespaceOf=cron.service|[Service]|");
}

TEST(variables_come_from_the_unit_and_from_public_files) {
    _cleanup_(scratch_remove) char *root = scratch_new();
    _cleanup_free_ char *private = path_below(root, "/etc/private"), *public = path_below(root, "/etc/public");

    scratch_put(root, ETC "cron.service.d/a.conf",
                "[Service]\nEnvironment=GONE=1\nEnvironmentFile=/etc/gone\nEnvironment=\nEnvironmentFile=\n"
                "EnvironmentFile=-/etc/public\nEnvironmentFile=/etc/private\nEnvironmentFile=-/etc/missing\n"
                "Environment=\"A=a b\"  B='\"' C=5%% D=unit EXTRA_OPTS=-l stray\n");
    scratch_put(root, "/etc/gone", "GONE=2\n");
    scratch_put(root, "/etc/public", "# E=1\r\n  D=\"x y\" \r\nF=two words\n");
    scratch_put(root, "/etc/private", "SECRET=1\n");
    assert_int_equal(chmod(private, 0640), 0);
    assert_int_equal(chmod(public, 0644), 0);

    _cleanup_(unit_entries_done) UnitEntries entries = read_unit(root);
    assert_list(cron_unit_variables(&entries, root), "A=a b|B=\"|C=5%|D=x y|F=two words|");
}

TEST(commands_that_look_for_the_daemon_are_left_out) {
    _cleanup_(scratch_remove) char *root = scratch_new();
    _cleanup_(buffer_done) Buffer text = {};

    scratch_put(root, ETC "cron.service.d/a.conf",
                "[Service]\nExecStartPost=renice 5 $MAINPID\nExecStartPost=/bin/announce\nExecStop=/bin/flush\n");

    _cleanup_(drop_ins_freep) DropIns *index = drop_ins_load(root);
    _cleanup_close_ int directory = open_directory(root, 0700);
    _cleanup_(unit_entries_done) UnitEntries before = cron_unit_read(index, DIALECT_DEBIAN);
    assert_int_equal(cron_unit_write_drop_ins(&before, index, directory, DIALECT_DEBIAN), 0);
    assert_int_equal(faccessat(directory, "cron.service.d", F_OK, 0), -1); /* the unit is still the daemon's */

    scratch_put(root, ETC "cron.service.d/" CRON_UNIT_OWN_DROP_IN, "[Service]\n");
    _cleanup_(unit_entries_done) UnitEntries after = cron_unit_read(index, DIALECT_DEBIAN);
    assert_int_equal(cron_unit_write_drop_ins(&after, index, directory, DIALECT_DEBIAN), 0);
    assert_int_equal(read_file_at(directory, "cron.service.d/zzzz-no-daemon.conf", READ_CHUNK, &text), 0);
    assert_non_null(endswith(text.data, "[Service]\nExecStartPost=\nExecStartPost=/bin/announce\n"));
    assert_int_equal(faccessat(directory, "system-cron.slice.d", F_OK, 0), -1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_setting_goes_where_it_acted_under_cron),
        cmocka_unit_test(the_files_of_all_names_count_in_systemds_order),
        cmocka_unit_test(a_sandbox_that_is_turned_off_is_none),
        cmocka_unit_test(variables_come_from_the_unit_and_from_public_files),
        cmocka_unit_test(commands_that_look_for_the_daemon_are_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
