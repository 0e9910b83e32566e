/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Linux-PAM and its modules, with rules in a scratch directory. */

#include <signal.h>

#include "base/strv.h"
#include "job-support.h"
#include "runner/pam.h"

typedef struct Rig {
    char *root, *directory, *links, *stock;
    PamSession session;
} Rig;

/* Each "@@" in the rules stands for the scratch directory. */
static Rig rig_new(const char *rules) {
    _cleanup_(buffer_done) Buffer text = {};
    Rig rig = {.root = scratch_new()};

    for (const char *mark; (mark = strstr(rules, "@@")); rules = mark + 2)
        buffer_printf(&text, "%.*s%s", (int)(mark - rules), rules, rig.root);
    buffer_puts(&text, rules);

    rig.directory = path_below(rig.root, "/pam.d");
    rig.links = path_below(rig.root, "/links");
    rig.stock = path_below(rig.root, "/stock");
    scratch_put(rig.root, "/pam.d/crontimer", text.data);
    scratch_put(rig.root, "/stock", "account required pam_permit.so\n");
    scratch_put(rig.directory, "/other",
                "auth required pam_permit.so\naccount required pam_permit.so\nsession required pam_permit.so\n");
    return rig;
}

static void rig_done(Rig *rig) {
    pam_session_close(&rig->session);
    free(rig->directory);
    free(rig->links);
    free(rig->stock);
    scratch_remove(&rig->root);
}

/* Returns the refusal, or "". */
static const char *open_as_cron(Rig *rig) {
    pam_session_close(&rig->session);
    return pam_session_open(&rig->session, &(PamRules){rig->directory, "cron", rig->links, rig->stock}, "root") ?: "";
}

static char *close_and_read_log(Rig *rig) {
    _cleanup_free_ char *path = path_below(rig->root, "/log");
    Buffer log = {};

    pam_session_close(&rig->session);
    (void)read_file_at(AT_FDCWD, path, READ_CHUNK, &log);
    return buffer_take(&log);
}

#define NOTE "required pam_exec.so @@/note\n"

static void put_note(const Rig *rig) {
    scratch_put(rig->root, "/note", "#!/bin/sh\necho $PAM_TYPE $PAM_SERVICE $PAM_TTY $PAM_USER >>\"${0%/*}/log\"\n");
}

TEST(modules_see_cron_and_our_rules) {
    _cleanup_(rig_done) Rig rig = rig_new("account " NOTE "session " NOTE);

    put_note(&rig);
    assert_string_equal(open_as_cron(&rig), "");

    _cleanup_free_ char *log = close_and_read_log(&rig);
    assert_string_equal(log, "account cron cron root\nopen_session cron cron root\nclose_session cron cron root\n");
}

TEST(edits_and_new_files_count_at_once) {
    _cleanup_(rig_done) Rig rig = rig_new("");

    assert_string_equal(open_as_cron(&rig), "");
    scratch_put(rig.directory, "/crontimer", "account include new\n");
    scratch_put(rig.directory, "/new", "account required pam_debug.so acct=acct_expired\n");
    assert_string_equal(open_as_cron(&rig), "User account has expired");
}

TEST(crons_own_file_holds) {
    STRV_FOREACH(name, WORDS("/cron", "/cronie")) {
        _cleanup_(rig_done) Rig rig =
            rig_new("# Comments and spacing are no edit.\naccount\trequired  pam_permit.so\n");
        _cleanup_free_ char *rules = xasprintf("session required pam_exec.so %s/note\n", rig.root);

        put_note(&rig);
        scratch_put(rig.directory, *name, rules);
        assert_string_equal(open_as_cron(&rig), "");

        _cleanup_free_ char *log = close_and_read_log(&rig);
        assert_string_equal(log, "open_session cron cron root\nclose_session cron cron root\n");

        scratch_put(rig.directory, *name, "account required pam_debug.so acct=perm_denied");
        assert_string_equal(open_as_cron(&rig), "Permission denied");
    }
}

TEST(an_edit_of_our_file_holds_but_lets_no_barred_user_in) {
    _cleanup_(rig_done) Rig rig = rig_new("session " NOTE);

    put_note(&rig);
    scratch_put(rig.directory, "/cron", "account required pam_debug.so acct=perm_denied\n");
    assert_string_equal(open_as_cron(&rig), "Permission denied");
    scratch_put(rig.directory, "/cron", "account required pam_permit.so\n");
    assert_string_equal(open_as_cron(&rig), "");

    _cleanup_free_ char *log = close_and_read_log(&rig);
    assert_string_equal(log, "open_session cron cron root\nclose_session cron cron root\n");
}

TEST(crons_file_opens_no_login_session) {
    _cleanup_(rig_done) Rig rig = rig_new("account required pam_permit.so\n");

    scratch_put(rig.directory, "/cron", "session include system-auth\n");
    scratch_put(rig.directory, "/system-auth", "session required pam_systemd.so class=user\n");
    assert_string_equal(open_as_cron(&rig), "");

    _cleanup_free_ char *path = path_below(rig.links, "/+system-auth");
    _cleanup_(buffer_done) Buffer copy = {};
    assert_int_equal(read_file_at(AT_FDCWD, path, READ_CHUNK, &copy), 0);
    assert_contains(copy.data, "session required pam_permit.so");
}

TEST(the_rules_hold_without_room_for_links) {
    _cleanup_(rig_done) Rig rig = rig_new("account " NOTE);

    put_note(&rig);
    scratch_put(rig.root, "/links", "");
    assert_string_equal(open_as_cron(&rig), "");

    _cleanup_free_ char *log = close_and_read_log(&rig);
    assert_string_equal(log, "account crontimer cron root\n");
}

TEST(each_step_can_refuse_and_no_session_is_then_closed) {
    static const char *const rules[] = {
        "account required pam_debug.so acct=perm_denied\nsession " NOTE,
        "auth required pam_debug.so cred=perm_denied\nsession " NOTE,
        "session requisite pam_debug.so open_session=perm_denied\nsession " NOTE,
    };

    FOREACH_ARRAY(text, rules, ELEMENTSOF(rules)) {
        _cleanup_(rig_done) Rig rig = rig_new(*text);

        put_note(&rig);
        assert_string_equal(open_as_cron(&rig), "Permission denied");

        _cleanup_free_ char *log = close_and_read_log(&rig);
        assert_string_equal(log, "");
    }
}

TEST(credentials_are_set_before_and_after_the_session_opens) {
    _cleanup_(rig_done) Rig rig = rig_new("auth required pam_env.so readenv=0 conffile=@@/credentials\n"
                                          "session required pam_env.so readenv=0 conffile=@@/session\n");

    scratch_put(rig.root, "/credentials", "STEPS DEFAULT=${STEPS}c\n");
    scratch_put(rig.root, "/session", "STEPS DEFAULT=${STEPS}s\n");
    assert_string_equal(open_as_cron(&rig), "");

    _cleanup_(strv_freep) char **variables = pam_session_variables(&rig.session);
    assert_string_equal(env_get(variables, "STEPS"), "csc");
}

TEST(a_modules_program_gets_default_signals) {
    /* The last digits only: the C library keeps signals 32 and 33 to itself. */
    _cleanup_(rig_done) Rig rig =
        rig_new("session required pam_exec.so log=@@/log /bin/grep -cE ^Sig(Blk|Ign):.*0000000$ /proc/self/status\n");
    sigset_t blocked, before;

    (void)sigemptyset(&blocked);
    (void)sigaddset(&blocked, SIGTERM);
    (void)sigprocmask(SIG_BLOCK, &blocked, &before);
    (void)signal(SIGPIPE, SIG_IGN);
    assert_string_equal(open_as_cron(&rig), "");

    _cleanup_free_ char *log = close_and_read_log(&rig);
    assert_contains(log, "\n2\n***");
    assert_non_null(endswith(log, "\n2\n"));

    (void)sigprocmask(SIG_SETMASK, &before, &blocked);
    assert_true(sigismember(&blocked, SIGTERM));
}

TEST(other_is_loaded_only_for_a_kind_of_rule_that_is_missing) {
    static const struct {
        const char *rules;
        bool needs_other;
    } cases[] = {
        {"@include all\n", false},
        {"auth include all\n-account substack all\nSESSION required pam_permit.so\n", false},
        {"auth include all\nsession include all\n#account required pam_permit.so\n", true},
        {"auth include all\nsession include all\naccount include sessions\n", true},
    };

    FOREACH_ARRAY(c, cases, ELEMENTSOF(cases)) {
        _cleanup_(rig_done) Rig rig = rig_new(c->rules);
        _cleanup_free_ char *path = path_below(rig.links, "/other");
        struct stat copy;

        scratch_put(rig.directory, "/all",
                    "auth required pam_permit.so\naccount required pam_permit.so\nsession required pam_permit.so\n");
        scratch_put(rig.directory, "/sessions", "session required pam_permit.so\n");
        scratch_put(rig.directory, "/other", "account required pam_debug.so acct=acct_expired\n");
        assert_string_equal(open_as_cron(&rig), c->needs_other ? "User account has expired" : "");
        assert_int_equal(stat(path, &copy), 0);
        assert_int_equal(copy.st_size > 0, c->needs_other);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(modules_see_cron_and_our_rules),
        cmocka_unit_test(edits_and_new_files_count_at_once),
        cmocka_unit_test(crons_own_file_holds),
        cmocka_unit_test(an_edit_of_our_file_holds_but_lets_no_barred_user_in),
        cmocka_unit_test(crons_file_opens_no_login_session),
        cmocka_unit_test(the_rules_hold_without_room_for_links),
        cmocka_unit_test(each_step_can_refuse_and_no_session_is_then_closed),
        cmocka_unit_test(credentials_are_set_before_and_after_the_session_opens),
        cmocka_unit_test(a_modules_program_gets_default_signals),
        cmocka_unit_test(other_is_loaded_only_for_a_kind_of_rule_that_is_missing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
