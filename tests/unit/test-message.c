/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>

#include "job-support.h"
#include "runner/message.h"

typedef struct Draft {
    Crontab *crontab;
    Message message;
    int result;
} Draft;

static Draft draft_new(const char *variables, Format format, Dialect dialect) {
    _cleanup_free_ char *text = xasprintf("%s\n%s work\n", variables, format == FORMAT_USER ? "@daily" : "1 0 id");
    Draft draft = {.crontab = parse_as(text, format, dialect)};
    Account account = own_account();

    assert_int_equal(draft.crontab->n_jobs, 1);
    draft.result = message_prepare(&draft.message, draft.crontab->jobs, &account);
    return draft;
}

static void draft_done(Draft *draft) {
    message_done(&draft->message);
    crontab_free(draft->crontab);
}

static char *headers_of(const Draft *draft) {
    Buffer out = {};

    message_headers(&draft->message, "host.example.org", "UTF-8", &out);
    return buffer_take(&out);
}

TEST(recipients) {
    static const struct {
        const char *variables;
        Format format;
        Dialect dialect;
        int result;
        const char *to;
    } cases[] = {
        {"", FORMAT_USER, DIALECT_DEBIAN, 1, "alice"},
        {"MAILTO=", FORMAT_USER, DIALECT_DEBIAN, 0, NULL},
        {"MAILTO=a+b@c.d,e", FORMAT_USER, DIALECT_CRONIE, 1, "a+b@c.d,e"},
        {"MAILTO=a=b/c", FORMAT_USER, DIALECT_DEBIAN, 1, "a=b/c"},
        {"MAILTO=a=b/c", FORMAT_USER, DIALECT_CRONIE, -EINVAL, NULL},
        {"MAILTO=-oQ/tmp", FORMAT_USER, DIALECT_DEBIAN, -EINVAL, NULL},
        {"MAILTO=/tmp/file", FORMAT_USER, DIALECT_DEBIAN, -EINVAL, NULL},
        {"MAILTO=a|b", FORMAT_USER, DIALECT_DEBIAN, -EINVAL, NULL},
        {"MAILTO=a, b", FORMAT_USER, DIALECT_DEBIAN, -EINVAL, NULL},
        {"MAILTO=a\rBcc:b", FORMAT_USER, DIALECT_CRONIE, -EINVAL, NULL},
        {"MAILTO=a-$SITE@${SITE}$UNSET.org", FORMAT_USER, DIALECT_CRONIE, 1, "a-here@here.org"},
        {"MAILTO=a${SITE", FORMAT_USER, DIALECT_CRONIE, -EINVAL, NULL},
        {"MAILTO=a$", FORMAT_USER, DIALECT_CRONIE, -EINVAL, NULL},
        {"MAILTO=a$SITE", FORMAT_USER, DIALECT_DEBIAN, -EINVAL, NULL},
        {"MAILTO=\"a, b\"", FORMAT_ANACRON, DIALECT_DEBIAN, 1, "a,b"},
        {"MAILTO=\"\"", FORMAT_ANACRON, DIALECT_DEBIAN, 0, NULL},
        {"NO_MAIL_OUTPUT=1", FORMAT_ANACRON, DIALECT_CRONIE, 0, NULL},
    };

    assert_int_equal(setenv("SITE", "here", 1), 0);
    FOREACH_ARRAY(c, cases, ELEMENTSOF(cases)) {
        _cleanup_(draft_done) Draft draft = draft_new(c->variables, c->format, c->dialect);

        if (draft.result != c->result || (c->to && !streq(draft.message.to, c->to)))
            fail_msg("%s gives %i and %s", c->variables, draft.result, draft.message.to);
    }
}

TEST(a_user_name_is_no_option_and_no_header) {
    static const char *const users[] = {"-C/tmp/x", "a\nBcc: b"};
    _cleanup_(crontab_freep) Crontab *crontab = parse_user("@daily work\n");
    Account account = own_account();

    FOREACH_ARRAY(user, users, ELEMENTSOF(users)) {
        _cleanup_(message_done) Message message = {};

        crontab->jobs->user = *user;
        assert_int_equal(message_prepare(&message, crontab->jobs, &account), -EINVAL);
    }
}

TEST(headers_of_each_family) {
    _cleanup_(draft_done) Draft debian = draft_new("MAILFROM=-f", FORMAT_USER, DIALECT_DEBIAN),
                                cronie = draft_new("MAILFROM=a@b", FORMAT_USER, DIALECT_CRONIE),
                                anacron = draft_new("", FORMAT_ANACRON, DIALECT_CRONIE);
    _cleanup_free_ char *of_debian = headers_of(&debian), *of_cronie = headers_of(&cronie),
                        *of_anacron = headers_of(&anacron);

    assert_contains(of_debian, "From: root (Cron Daemon)\nTo: alice\nSubject: Cron <alice@host> work\n");
    assert_contains(of_cronie, "From: \"(Cron Daemon)\" <a@b>\n");
    assert_contains(of_cronie, "Encoding: 8bit\nAuto-Submitted: auto-generated\nPrecedence: bulk\n");
    assert_string_equal(of_anacron, "From: Anacron <root>\nTo: root\nSubject: Anacron job 'id' on host.example.org\n"
                                    "MIME-Version: 1.0\nContent-Type: text/plain; charset=UTF-8\n"
                                    "Content-Transfer-Encoding: 8bit\n\n");
}

TEST(text_stays_inside_its_header) {
    _cleanup_free_ char *variables = xasprintf("CONTENT_TYPE=a\rBcc: b\nCONTENT_TRANSFER_ENCODING=a\rBcc: b\n"
                                               "X=a\rBcc: b\nCRON_PING=https://example.org/key\n"
                                               "CRONRADAR_API_KEY=/key\nCRON_NOTIFY=ntfy+https://a/key\nLONG=%02000i",
                                               0);
    _cleanup_(draft_done) Draft draft = draft_new(variables, FORMAT_USER, DIALECT_CRONIE);

    draft.crontab->jobs->command = "a\n\nBcc: b";
    _cleanup_free_ char *headers = headers_of(&draft);

    assert_null(strchr(headers, '\r'));
    assert_null(strstr(headers, "\nBcc"));
    assert_null(strstr(headers, "/key"));
    assert_string_equal(strstr(headers, "\n\n"), "\n\n");
    for (const char *line = headers; *line; line = strchr(line, '\n') + 1)
        assert_in_range(strcspn(line, "\n"), 0, 998);
}

TEST(a_long_list_of_recipients_is_folded) {
    _cleanup_(buffer_done) Buffer list = {}, unfolded = {};

    for (int i = 0; i < 200; i++)
        buffer_printf(&list, "%suser%i@example.org", i == 0 ? "MAILTO=" : ",", i);

    _cleanup_(draft_done) Draft draft = draft_new(list.data, FORMAT_USER, DIALECT_CRONIE);
    _cleanup_free_ char *headers = headers_of(&draft);

    for (const char *line = strstr(headers, "\nTo:") + strlen("\nTo:"); *line == ' '; line = strchr(line, '\n') + 1) {
        assert_in_range(strcspn(line, "\n"), 2, 990);
        buffer_append(&unfolded, line + 1, strcspn(line + 1, "\n"));
    }
    assert_string_equal(unfolded.data, list.data + strlen("MAILTO="));
}

TEST(each_encoding) {
    static const struct {
        const char *variables;
        Dialect dialect;
        const char *body;
    } cases[] = {
        {"", DIALECT_DEBIAN, "=C3=A9 =3D=20\nb=0D\n=09"},
        {"CONTENT_TRANSFER_ENCODING=auto", DIALECT_DEBIAN, "=C3=A9 =3D=20\nb=0D\n=09"},
        {"CONTENT_TRANSFER_ENCODING=8bit", DIALECT_DEBIAN, "é = \nb\r\n\t"},
        {"", DIALECT_CRONIE, "é = \nb\n\t"},
    };
    static const char output[] = "é = \nb\r\n\t";

    FOREACH_ARRAY(c, cases, ELEMENTSOF(cases)) {
        _cleanup_(draft_done) Draft draft = draft_new(c->variables, FORMAT_USER, c->dialect);
        _cleanup_(buffer_done) Buffer out = {};

        body_encode(&draft.message.body, output, strlen(output), &out);
        assert_string_equal(out.data, c->body);
    }
}

/* Decodes, and holds the text to RFC 2045, section 6.7. */
static void decode_strictly(const char *text, Buffer *out) {
    for (const char *p = text, *line = text; *p; p++) {
        assert_true(*p == '\n' || *p == '\t' || (*p >= ' ' && *p < 0x7f));
        assert_false(strchr(BLANKS, *p) && (p[1] == '\n' || !p[1]));
        if (*p != '=')
            buffer_putc(out, *p);
        else if (*++p != '\n') {
            assert_true(strspn(p, DIGITS "ABCDEF") >= 2);
            buffer_putc(out, (char)strtol((char[]){p[0], p[1], '\0'}, NULL, 16));
            p++;
        }
        if (*p == '\n')
            line = p + 1;
        assert_true(p - line < 76);
    }
}

TEST(quoted_printable_gives_back_any_bytes_in_any_pieces) {
    _cleanup_(draft_done) Draft draft = draft_new("", FORMAT_USER, DIALECT_DEBIAN);
    _cleanup_(buffer_done) Buffer encoded = {}, decoded = {};
    static char data[200000];
    uint64_t seed = 1;

    FOREACH_ARRAY(c, data, sizeof data)
        *c = (char)(random_below(&seed, 3) == 0 ? ' ' : random_below(&seed, 256));
    for (size_t done = 0, size; done < sizeof data; done += size) {
        size = 1 + random_below(&seed, random_below(&seed, 50) ? 10 : 9000);
        size = MIN(size, sizeof data - done);
        body_encode(&draft.message.body, data + done, size, &encoded);
    }

    decode_strictly(encoded.data, &decoded);
    assert_int_equal(decoded.size, sizeof data);
    assert_memory_equal(decoded.data, data, sizeof data);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recipients),
        cmocka_unit_test(a_user_name_is_no_option_and_no_header),
        cmocka_unit_test(headers_of_each_family),
        cmocka_unit_test(text_stays_inside_its_header),
        cmocka_unit_test(a_long_list_of_recipients_is_folded),
        cmocka_unit_test(each_encoding),
        cmocka_unit_test(quoted_printable_gives_back_any_bytes_in_any_pieces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
