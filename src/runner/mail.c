/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <langinfo.h>
#include <limits.h>
#include <locale.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/log.h"
#include "base/text.h"
#include "runner/mail.h"
#include "runner/mailer.h"

#define ENCODE_AT_ONCE 65536

bool mail_is_wanted(const Job *job, const Run *run, bool has_output) {
    bool failed = run->result != RESULT_SUCCESS && run->result != RESULT_IDLE;

    if (job->quirks & QUIRK_MAIL_FLAG)
        return failed && (has_output || job->options.mail != MAIL_AS_CRON);

    switch (job->options.mail) {
    case MAIL_NONEMPTY:
        return failed || has_output;
    case MAIL_FAILURES:
        return failed;
    case MAIL_ALWAYS:
        return true;
    default:
        return has_output;
    }
}

Mail mail_begin(const Job *job, const Account *account) {
    return (Mail){.job = job, .account = account, .spool = -1};
}

void mail_discard(Mail *mail) {
    closep(&mail->spool);
    message_done(&mail->message);
    mail->off = true;
}

static int write_headers(Mail *mail) {
    _cleanup_(buffer_done) Buffer headers = {};
    char host[HOST_NAME_MAX + 1] = "";

    (void)gethostname(host, sizeof host - 1);
    (void)setlocale(LC_CTYPE, "");
    const char *charset = nl_langinfo(CODESET);

    message_headers(&mail->message, host, streq(charset, "ANSI_X3.4-1968") ? "US-ASCII" : charset, &headers);
    mail->body_start = (off_t)headers.size;
    return write_all(mail->spool, headers.data, headers.size);
}

static int create_spool(Mail *mail) {
    static const char *const directories[] = {"/var/tmp", "/tmp"};
    int r = 0;

    FOREACH_ARRAY(directory, directories, ELEMENTSOF(directories)) {
        mail->spool = open(*directory, O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
        r = mail->spool < 0 ? -errno : write_headers(mail);
        if (r >= 0)
            return 0;
        closep(&mail->spool);
    }
    return r;
}

static bool open_spool(Mail *mail) {
    if (mail->off || mail->spool >= 0)
        return !mail->off;

    int r = message_prepare(&mail->message, mail->job, mail->account);
    if (r < 0)
        log_warning("No mail is sent for %s: MAILTO may hold only addresses, with commas and no blanks between them.",
                    mail->job->name);
    if (r > 0 && mailer_exists(mail->job)) {
        r = create_spool(mail);
        if (r >= 0)
            return true;
        log_warning_errno(r, "No mail is sent for %s: cannot write to /var/tmp or /tmp", mail->job->name);
    }
    mail_discard(mail);
    return false;
}

/* There is no more room, so the notice goes over the end of the body. */
static void cut_short(Mail *mail, int error) {
    static const char notice[] = "\n\n[No room for more. The whole output is in the journal.]\n";
    off_t at = lseek(mail->spool, 0, SEEK_END) - (off_t)strlen(notice);

    log_warning_errno(error, "The mail for %s is cut short", mail->job->name);
    if (lseek(mail->spool, MAX(at, mail->body_start), SEEK_SET) >= 0)
        (void)write_all(mail->spool, notice, strlen(notice));
    mail->truncated = true;
}

static bool write_body(Mail *mail, const char *data, size_t size) {
    _cleanup_(buffer_done) Buffer encoded = {};
    bool valid = body_encode(&mail->message.body, data, size, &encoded);

    int r = write_all(mail->spool, encoded.data, encoded.size);
    if (r < 0)
        cut_short(mail, r);
    return valid;
}

/* Exim and dma refuse a whole mail for one long line. So it is written again, in a form that can hold any text. */
static void quote_body(Mail *mail) {
    Mail plain = *mail;
    char chunk[READ_CHUNK];
    ssize_t n = 0;

    plain.message.may_quote = mail->message.may_quote = false;
    mail->message.body = (Body){.quoted = true, .without_cr = plain.message.body.without_cr};
    mail->truncated = false;
    if (create_spool(mail) < 0) {
        *mail = plain;
        return;
    }

    for (off_t at = plain.body_start; !mail->truncated && (n = pread(plain.spool, chunk, sizeof chunk, at)) > 0;
         at += n)
        (void)write_body(mail, chunk, (size_t)n);
    if (n < 0)
        cut_short(mail, errno);
    mail->truncated |= plain.truncated;
    closep(&plain.spool);
}

void mail_append(Mail *mail, const char *data, size_t size) {
    mail->has_body = true;

    for (size_t done = 0; done < size && !mail->truncated && open_spool(mail); done += ENCODE_AT_ONCE)
        if (!write_body(mail, data + done, MIN(size - done, ENCODE_AT_ONCE)) && mail->message.may_quote)
            quote_body(mail);
}

void mail_send(Mail *mail) {
    if (open_spool(mail))
        mailer_send(&mail->message, mail->spool);
    mail_discard(mail);
}
