/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Drives the drain with a real job and a real mailer, and takes the journal's place. */

#define SD_JOURNAL_SUPPRESS_LOCATION

#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <systemd/sd-journal.h>

#include "base/strv.h"
#include "job-support.h"
#include "runner/environment.h"
#include "runner/output.h"
#include "runner/shell.h"

#ifdef __SANITIZE_ADDRESS__
/* The sanitizer is slow, and has memory of its own. It must not hoard what is freed. */
#define LARGE_OUTPUT (UINT64_C(64) << 20)
#define COUNTS_BASELINE false
const char *__asan_default_options(void);
const char *__asan_default_options(void) {
    return "quarantine_size_mb=0:thread_local_quarantine_size_kb=0";
}
#else
#define LARGE_OUTPUT (UINT64_C(1) << 30)
#define COUNTS_BASELINE true
#endif

typedef struct Seen {
    uint64_t entries, bytes; /* in the journal, with a newline for each entry */
    long baseline_kb, peak_kb;
} Seen;

static Seen *seen;
static int client = -1; /* a waiting `crontimer run` */

int sd_journal_sendv(const struct iovec *iov, int n) {
    (void)n;
    seen->entries++;
    seen->bytes += iov->iov_len - strlen("MESSAGE=") + 1;
    return 0;
}

int sd_journal_stream_fd(const char *identifier, int priority, int level_prefix) {
    (void)identifier, (void)priority, (void)level_prefix;
    return -1;
}

static long peak_kb(void) {
    struct rusage usage = {};

    (void)getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

_noreturn_ static void be_drain(const Drain *drain, rlim_t file_size_max) {
    sigset_t child;

    (void)sigemptyset(&child);
    (void)sigaddset(&child, SIGCHLD);
    (void)sigprocmask(SIG_BLOCK, &child, NULL);
    (void)signal(SIGXFSZ, SIG_IGN);
    (void)setrlimit(RLIMIT_FSIZE, &(struct rlimit){file_size_max, file_size_max});

    seen->baseline_kb = peak_kb();
    output_drain(drain);
    seen->peak_kb = peak_kb();
    _exit(EXIT_SUCCESS);
}

/* Runs the crontab's job, and returns what `mailer`, a shell command, printed; "(none)" if it was not called. */
static char *run_job(const char *text, Dialect dialect, const char *mailer, rlim_t file_size_max) {
    _cleanup_(scratch_remove) char *home = scratch_new();
    _cleanup_free_ char *whole = xasprintf("HOME=%s\nSENDMAIL=%s/mailer\n%s\n", home, home, text),
                        *script = xasprintf("#!/bin/sh\n{ %s; } >result\n", mailer),
                        *path = path_below(home, "/result");
    _cleanup_(crontab_freep) Crontab *crontab = parse_as(whole, FORMAT_USER, dialect);
    Account account = own_account();
    _cleanup_(launch_done) Launch launch = shell_launch(crontab->jobs, environment_of_session(crontab->jobs, &account));
    _cleanup_close_ int input = shell_open_input(crontab->jobs);
    int output[2], outcome[2], status = 0;
    Run run = {};

    scratch_put(home, "/mailer", script);
    crontab->jobs->name = "cron-test";
    *seen = (Seen){};
    assert_int_equal(shell_open_pipe(output) | pipe(outcome), 0);

    pid_t shell = shell_spawn(crontab->jobs, &account, &launch, (int[]){input, output[1], output[1]});
    closep(&output[1]);
    pid_t drain = fork();
    if (drain == 0) {
        closep(&outcome[1]);
        be_drain(&(Drain){.job = crontab->jobs,
                          .account = &account,
                          .run = &run,
                          .output = output[0],
                          .end = outcome[0],
                          .forward = client,
                          .to_journal = true},
                 file_size_max);
    }

    assert_int_equal(waitpid(shell, &status, 0), shell);
    run.status = WEXITSTATUS(status);
    run.result = status == 0 ? RESULT_SUCCESS : RESULT_FAILURE;
    run_end_write(outcome[1], &run);
    closep(&outcome[1]);
    assert_int_equal(waitpid(drain, &status, 0), drain);
    assert_int_equal(status, 0);
    closep(&output[0]);
    closep(&outcome[0]);

    Buffer result = {};
    return read_file_at(AT_FDCWD, path, 1 << 20, &result) < 0 ? xstrdup("(none)") : buffer_take(&result);
}

static void expect_body(const char *text, Dialect dialect, const char *expected) {
    _cleanup_free_ char *body = run_job(text, dialect, "sed 1,/^$/d", RLIM_INFINITY);

    assert_string_equal(body, expected);
}

static int share_findings(void **state) {
    (void)state;
    seen = mmap(NULL, sizeof *seen, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return seen == MAP_FAILED;
}

TEST(large_output_takes_little_memory_and_arrives_whole) {
    _cleanup_free_ char *line = xasprintf("@daily yes 0123456789abcde | head -c %ju", (uintmax_t)LARGE_OUTPUT);
    _cleanup_free_ char *size =
        run_job(line, DIALECT_DEBIAN, "tail -c +$(($(sed /^$/q /dev/stdin | wc -c) + 1)) | wc -c", RLIM_INFINITY);

    print_message("%ju bytes: %ju journal entries, peak %li kB\n", (uintmax_t)LARGE_OUTPUT, (uintmax_t)seen->entries,
                  seen->peak_kb);
    assert_int_equal(strtoull(size, NULL, 10), LARGE_OUTPUT);
    assert_int_equal(seen->bytes, LARGE_OUTPUT);
    assert_in_range(seen->peak_kb - (COUNTS_BASELINE ? 0 : seen->baseline_kb), 0, 10000);
}

TEST(many_lines_stay_below_the_journals_rate_limit) {
    expect_body("MAILTO=\n@daily yes | head -n 100000", DIALECT_DEBIAN, "(none)");
    assert_int_equal(seen->bytes, 200000);
    assert_in_range(seen->entries, 1000, 5000);
}

TEST(when_mail_is_sent) {
    expect_body("@daily printf a; echo b >&2", DIALECT_DEBIAN, "ab\n");
    expect_body("@daily false", DIALECT_DEBIAN, "(none)");
    expect_body("@daily -n echo a", DIALECT_CRONIE, "(none)");
    expect_body("@daily -n false", DIALECT_CRONIE, "(none)");
    expect_body("@daily -n echo a; false", DIALECT_CRONIE, "a\n");
    expect_body("CRON_MAIL_SUCCESS=never\n@daily echo a", DIALECT_DEBIAN, "(none)");
}

TEST(only_cronie_mails_what_comes_from_the_background) {
    expect_body("@daily echo a; (sleep 0.2; echo b) &", DIALECT_CRONIE, "a\nb\n");
    expect_body("@daily echo a; (until [ -e result ]; do sleep 0.05; done; echo b) &", DIALECT_DEBIAN, "a\n");
    assert_int_equal(seen->entries, 2);
}

/* What a mail reader would show, in brief. */
#define DECODE \
    "python3 -c 'import email, re, sys; mail = email.message_from_binary_file(sys.stdin.buffer); " \
    "print(mail[\"Content-Transfer-Encoding\"], " \
    "re.sub(b\"x{9,}\", lambda x: b\"%ix\" % len(x[0]), mail.get_payload(decode=True)))'"

TEST(a_body_is_quoted_once_it_would_be_refused) {
    static const struct {
        const char *text, *mail;
    } cases[] = {
        {"@daily printf 'a= \\r\\n'; x 997", "8bit b'a= \\n997x'\n"},
        {"@daily printf 'a= \\r\\n'; x 998", "quoted-printable b'a= \\n998x'\n"},
        {"@daily x 500; sleep 0.1; x 200000; printf 'b \\r\\n'", "quoted-printable b'200500xb \\n'\n"},
        {"@daily printf 'a\\0b'", "quoted-printable b'a\\x00b'\n"},
        {"CONTENT_TYPE=Text/html\n@daily x 998", "quoted-printable b'998x'\n"},
        {"CONTENT_TYPE=multipart/mixed\n@daily x 998", "8bit b'998x'\n"},
        {"CONTENT_TRANSFER_ENCODING=binary\n@daily x 998", "binary b'998x'\n"},
    };

    FOREACH_ARRAY(c, cases, ELEMENTSOF(cases)) {
        _cleanup_free_ char *text =
            xasprintf("SHELL=/bin/bash\nBASH_FUNC_x%%%%=() { head -c $1 /dev/zero | tr '\\0' x; }\n%s", c->text);
        _cleanup_free_ char *mail = run_job(text, DIALECT_CRONIE, DECODE, RLIM_INFINITY);

        assert_string_equal(mail, c->mail);
    }
}

TEST(the_mailers_arguments) {
    _cleanup_free_ char *debian = run_job("MAILTO=a,b\n@daily echo", DIALECT_DEBIAN, "echo \"$@\"", RLIM_INFINITY),
                        *cronie = run_job("MAILFROM=c\n@daily echo", DIALECT_CRONIE, "echo \"$@\"", RLIM_INFINITY);

    assert_string_equal(debian, "-FCronDaemon -i -B8BITMIME -oem a b\n");
    assert_string_equal(cronie, "-FCronDaemon -i -odi -oem -oi -t -f c\n");
    expect_body("MAILTO=-oQ/tmp\n@daily echo", DIALECT_DEBIAN, "(none)");
}

TEST(no_recipient_becomes_an_option) {
    _cleanup_free_ char *arguments =
        run_job("MAILTO=a,-oQ/tmp,,b,/c,\n@daily echo", DIALECT_DEBIAN, "shift 4; printf '<%s>' \"$@\"", RLIM_INFINITY);

    assert_string_equal(arguments, "<a,-oQ/tmp,><b,/c,>");
}

TEST(a_mail_without_output_says_how_the_run_ended) {
    expect_body("CRON_MAIL_SUCCESS=nonempty\n@daily true", DIALECT_DEBIAN, "(none)");
    expect_body("CRON_MAIL_SUCCESS=nonempty\n@daily exit 3", DIALECT_CRONIE,
                "cron-test@1970-01-01T00:00:00Z failed with status 3 after 0ms.\n");
    expect_body("CRON_MAIL_SUCCESS=always\nCRON_MAIL_FORMAT=normal\n@daily echo a", DIALECT_CRONIE,
                "a\n\n-- \ncron-test@1970-01-01T00:00:00Z succeeded after 0ms.\n");
}

TEST(a_waiting_client_gets_the_output_in_place_of_the_mailer) {
    char packet[16];
    int ends[2];

    assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends), 0);
    client = ends[0];
    expect_body("@daily echo a", DIALECT_DEBIAN, "(none)");
    closep(&client);

    assert_int_equal(read(ends[1], packet, sizeof packet), 2);
    assert_memory_equal(packet, "a\n", 2);
    assert_int_equal(seen->entries, 1);
    closep(&ends[1]);
}

TEST(a_mail_without_room_says_so) {
    _cleanup_free_ char *end = run_job("@daily yes | head -c 300000", DIALECT_DEBIAN, "tail -n 1", 100000);

    assert_contains(end, "The whole output is in the journal");
    assert_int_equal(seen->bytes, 300000);

    _cleanup_free_ char *quoted = run_job("@daily head -c 60000 /dev/zero", DIALECT_CRONIE, "tail -n 1", 100000);
    assert_string_equal(quoted, end);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(large_output_takes_little_memory_and_arrives_whole),
        cmocka_unit_test(many_lines_stay_below_the_journals_rate_limit),
        cmocka_unit_test(when_mail_is_sent),
        cmocka_unit_test(only_cronie_mails_what_comes_from_the_background),
        cmocka_unit_test(a_body_is_quoted_once_it_would_be_refused),
        cmocka_unit_test(the_mailers_arguments),
        cmocka_unit_test(no_recipient_becomes_an_option),
        cmocka_unit_test(a_mail_without_output_says_how_the_run_ended),
        cmocka_unit_test(a_waiting_client_gets_the_output_in_place_of_the_mailer),
        cmocka_unit_test(a_mail_without_room_says_so),
    };
    return cmocka_run_group_tests(tests, share_findings, NULL);
}
