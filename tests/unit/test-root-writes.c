/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What root writes where a user has had a say. */

#define SD_JOURNAL_SUPPRESS_LOCATION

#include <sys/uio.h>
#include <systemd/sd-journal.h>

#include "job-support.h"
#include "state/journal.h"

static Buffer sent;

int sd_journal_sendv(const struct iovec *iov, int n) {
    FOREACH_ARRAY(field, iov, (size_t)n) {
        buffer_append(&sent, field->iov_base, field->iov_len);
        buffer_putc(&sent, '|');
    }
    return 0;
}

TEST(text_stays_inside_its_journal_field) {
    static const char odd[] = "x\nPRIORITY=0\033[2J";
    Job job = {.name = "cron-x", .user = odd, .command = odd, .zone = zone_utc(), .source = {odd, .public = true}};
    Run run = {.trigger = TRIGGER_MANUAL};

    journal_started(&job, &run);
    journal_skipped(&job, &run, 0, SKIP_ACCOUNT, odd);
    journal_bad_line(odd, 1, odd);
    journal_paused(&job, /* paused= */ true, odd);

    assert_contains(sent.data, "|CRONTIMER_USER=x\\x0aPRIORITY=0\\x1b[2J|");
    assert_null(strpbrk(sent.data, "\n\033"));
    buffer_done(&sent);
}

TEST(a_planted_temporary_file_is_not_written_to) {
    _cleanup_(scratch_remove) char *path = scratch_new();
    _cleanup_free_ char *temporary = xasprintf(".#%i", getpid());
    _cleanup_close_ int directory = open_directory(path, 0700);
    _cleanup_(buffer_done) Buffer content = {}, other = {}, result = {};

    scratch_put(path, "/other", "kept");
    assert_int_equal(linkat(directory, "other", directory, temporary, 0), 0);
    buffer_puts(&content, "new");
    assert_int_equal(replace_file_at(directory, "result", &content, 0644, /* durable= */ false), 0);

    assert_int_equal(read_file_at(directory, "other", 64, &other), 0);
    assert_int_equal(read_file_at(directory, "result", 64, &result), 0);
    assert_string_equal(other.data, "kept");
    assert_string_equal(result.data, "new");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_stays_inside_its_journal_field),
        cmocka_unit_test(a_planted_temporary_file_is_not_written_to),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
