/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <sys/wait.h>

#include "crontab/command.h"
#include "job-support.h"

TEST(percent_signs_and_backslashes) {
    static const struct {
        const char *written, *debian, *cronie, *input;
    } cases[] = {
        {"a", "a", "a", NULL},
        {"a%", "a", "a", NULL},
        {"a%%", "a", "a", "\n"},
        {"a%b%c", "a", "a", "b\nc\n"},
        {"a%b%", "a", "a", "b\n"},
        {"a '%' b", "a '", "a '", "' b\n"},
        {"a\\%b", "a%b", "a%b", NULL},
        {"a\\b\\", "a\\b\\", "a\\b\\", NULL},
        {"a\\\\b", "a\\b", "a\\\\b", NULL},
        {"a\\\\%b", "a\\", "a\\\\", "b\n"},
        {"a%b\\%\\c", "a", "a", "b%\\c\n"},
        {"a%b\\\\%c", "a", "a", "b\\%c\n"},
        {"a%b\\", "a", "a", "b\\\n"},
        {"a%b%\\", "a", "a", "b\n\\"},
    };

    FOREACH_ARRAY(c, cases, ELEMENTSOF(cases))
        for (Dialect dialect = DIALECT_DEBIAN; dialect <= DIALECT_CRONIE; dialect++) {
            _cleanup_free_ char *out = xcalloc(strlen(c->written) + 3, 1);
            const char *input = command_split(c->written, dialect, out);

            assert_string_equal(out, dialect == DIALECT_DEBIAN ? c->debian : c->cronie);
            assert_string_equal(input ?: "(none)", c->input ?: "(none)");
        }
}

#define IDLE (128 + COMMAND_IDLE_SIGNAL)

static int run_shell(const char *command, Buffer *output) {
    int fds[2], status = 0;

    assert_int_equal(pipe(fds), 0);
    pid_t pid = fork();
    if (pid == 0) {
        (void)dup2(fds[1], STDOUT_FILENO);
        (void)close(STDERR_FILENO);
        (void)execl("/bin/sh", "sh", "-c", command, NULL);
        _exit(127);
    }
    closep(&fds[1]);
    assert_int_equal(read_all(fds[0], 4096, output), 0);
    closep(&fds[0]);
    assert_int_equal(waitpid(pid, &status, 0), pid);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* Expects the same output from the command as written and as rewritten, and returns the status of the latter. */
static int run_both(const char *command) {
    _cleanup_free_ char *rewritten = command_for_shell(command, "/bin/sh");
    _cleanup_(buffer_done) Buffer before = {}, after = {};
    int original = run_shell(command, &before), status = run_shell(rewritten, &after);

    if (!streq(before.data, after.data) || (status != original && status != IDLE))
        fail_msg("\"%s\" acts differently as \"%s\"", command, rewritten);
    return status;
}

TEST(stopping_at_a_leading_test_is_idle) {
    static const struct {
        const char *command;
        int status;
    } cases[] = {
        {"test -d /none && echo a", IDLE},
        {"[ -d / ] && [ ! -d / ] && echo a | cat", IDLE},
        {"command -v no-such-program >/dev/null && echo a", IDLE},
        {"! test -d / && { echo a; echo b; }", IDLE},
        {"[ -d /none ] && if [ -d / ]; then echo a; fi", IDLE},
        {"[ -d /none ] && for a in if b; do while false; do :; done; done", IDLE},
        {"[ -d /none ] && echo a; # comment", IDLE},
        {"test -d / && exit 1", 1},
        {"test -d / && false && echo a", 1},
        {"test 1 -eq x && echo a", 2},
        {"false && echo a", 1},
        {"test -d /none", 1},
        {"test -d /none && echo a || exit 3", 3},
        {"test -d /none && echo if; exit 4", 4},
        {"test -d /none && echo {; exit 5; echo }", 5},
        {"test -d /none && 'if'; exit 6", 6},
    };

    FOREACH_ARRAY(c, cases, ELEMENTSOF(cases))
        if (run_both(c->command) != c->status)
            fail_msg("\"%s\" does not give %i", c->command, c->status);
}

TEST(rewriting_never_changes_what_runs) {
    static const char *const parts[] = {
        "test -d /",
        "[ -d /none ]",
        "echo a",
        "false",
        "echo '&&' \\;",
        "(echo b; false)",
        "{ echo c; }",
        "echo if {",
        "echo } fi",
        "if true; then echo d; fi",
        "case a in a) echo e;; esac",
        "echo $(echo f; false)",
    };
    static const char *const joints[] = {" && ", "&&", " && ", " || ", "; "};
    uint64_t seed = 1;

    for (unsigned round = 0; round < 200; round++) {
        _cleanup_(buffer_done) Buffer command = {};

        buffer_puts(&command, parts[random_below(&seed, 2)]);
        for (unsigned n = 1 + random_below(&seed, 4); n > 0; n--) {
            buffer_puts(&command, joints[random_below(&seed, ELEMENTSOF(joints))]);
            buffer_puts(&command, parts[random_below(&seed, ELEMENTSOF(parts))]);
        }
        (void)run_both(command.data);
    }
}

TEST(another_grammar_is_left_alone) {
    _cleanup_free_ char *command = command_for_shell("test -d /none && echo a", "/usr/bin/fish");

    assert_string_equal(command, "test -d /none && echo a");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(percent_signs_and_backslashes),
        cmocka_unit_test(stopping_at_a_leading_test_is_idle),
        cmocka_unit_test(rewriting_never_changes_what_runs),
        cmocka_unit_test(another_grammar_is_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
