/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* crontab(1). It has no privileges but its caller's. */

#include <fcntl.h>
#include <getopt.h>
#include <locale.h>
#include <pwd.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/text.h"
#include "config.h"
#include "spool/client.h"
#include "spool/edit.h"
#include "spool/table.h"
#include "spool/verify.h"

#define USAGE \
    "Usage: crontab [-u USER] [FILE | -]        Install a crontab\n" \
    "       crontab [-u USER] -e                Edit it\n" \
    "       crontab [-u USER] -l                Print it\n" \
    "       crontab [-u USER] [-i] -r           Remove it; -i asks first\n" \
    "       crontab [-u USER] -n|-T [FILE | -]  Check a file, and install nothing\n" \
    "\n" \
    "  -u USER         Work on this user's crontab\n" \
    "  --root DIR      Work in another tree, with your own permissions\n" \
    "  --dialect NAME  With --root: follow debian or cronie\n" \
    "  -h, --help      Show this help\n" \
    "  -V, --version   Show the version\n"

enum {
    FLAG_ROOT = 0x100,
    FLAG_DIALECT,
};

typedef struct Call {
    int action; /* the letter of its flag, or 0 to install */
    bool ask_first;
    const char *user, *file, *root, *dialect;
} Call;

static int usage_error(const char *message) {
    log_error("crontab: usage error: %s", message);
    (void)fputs(USAGE, stderr);
    return -EINVAL;
}

/* Returns 0 if there is nothing left to do. */
static int parse_arguments(int argc, char **argv, Call *call) {
    static const struct option options[] = {
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},
        {"root", required_argument, NULL, FLAG_ROOT},
        {"dialect", required_argument, NULL, FLAG_DIALECT},
        {},
    };

    for (int flag; (flag = getopt_long(argc, argv, "u:elrinTcshV", options, NULL)) >= 0;)
        switch (flag) {
        case 'e':
        case 'l':
        case 'r':
        case 'n':
        case 'T':
            if (call->action)
                return usage_error("only one operation permitted");
            call->action = flag == 'T' ? 'n' : flag;
            break;
        case 'i':
            call->ask_first = true;
            break;
        case 'u':
            call->user = optarg;
            break;
        case FLAG_ROOT:
            call->root = optarg;
            break;
        case FLAG_DIALECT:
            call->dialect = optarg;
            break;
        case 'c':
        case 's':
            return usage_error("cronie's clusters (-c) and SELinux levels (-s) are not supported");
        case 'h':
        case 'V':
            (void)fputs(flag == 'h' ? USAGE : "crontimer " PROJECT_VERSION "\n", stdout);
            return 0;
        default:
            return usage_error("unrecognized option");
        }

    bool takes_file = !call->action || call->action == 'n';
    if (argc - optind > takes_file)
        return usage_error(takes_file ? "only one file permitted" : "no arguments permitted after this option");
    /* At a terminal, the Ctrl-D that gets someone out of a bare "crontab" would wipe their jobs. */
    if (takes_file && optind == argc && isatty(STDIN_FILENO))
        return usage_error("file name must be specified for replace");
    if (call->root && !*call->root)
        return usage_error("--root needs a directory");
    call->file = optind < argc ? argv[optind] : "-";
    return 1;
}

static int no_crontab(const Spool *spool) {
    return log_failure(ENOENT, "no crontab for %s", spool->user);
}

static int list(const Spool *spool) {
    _cleanup_(buffer_done) Buffer text = {};
    const char *hide_header = getenv("CRONTAB_NOHEADER");

    int r = hide_header && (*hide_header == 'N' || *hide_header == 'n') ? client_get(spool, &text)
                                                                        : table_get(spool, &text);
    if (r <= 0)
        return r < 0 ? r : no_crontab(spool);

    /* Control characters could hide a job from the admin who is looking for it. */
    if (isatty(STDOUT_FILENO)) {
        _cleanup_(buffer_done) Buffer raw = TAKE_VALUE(text, (Buffer){});

        text_put_printable_lines(&text, raw.data, raw.size);
    }
    r = write_all(STDOUT_FILENO, text.data, text.size);
    return r < 0 ? log_errno(r, "crontab: cannot write") : 0;
}

static int remove_crontab(const Spool *spool, bool ask_first) {
    _cleanup_(buffer_done) Buffer text = {};
    _cleanup_free_ char *question = xasprintf("crontab: really delete %s's crontab?", spool->user);

    int r = ask_first ? client_get(spool, &text) : 1;
    if (r > 0 && ask_first && confirm(question) <= 0)
        return 0;
    if (r > 0)
        r = client_remove(spool);
    return r == 0 ? no_crontab(spool) : r;
}

static int replace(const Spool *spool, const char *file, bool only_check) {
    _cleanup_(buffer_done) Buffer text = {};
    _cleanup_close_ int fd = streq(file, "-") ? dup(STDIN_FILENO) : open(file, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    bool debian = spool->dialect == DIALECT_DEBIAN;

    int r = fd < 0 ? -errno : table_read(fd, &text);
    if (r < 0)
        return log_errno(r, "%s", file);

    _cleanup_(crontab_freep) Crontab *crontab = verify_text(spool, &text, file);
    if (!crontab && only_check && !debian)
        return log_failure(EINVAL, "Invalid crontab file. Syntax issues were found.");
    if (!crontab) {
        verify_report_refusal(spool);
        return -EINVAL;
    }
    if (!only_check)
        return table_install(spool, crontab);

    log_info("%s", debian ? "The syntax of the crontab file was successfully checked."
                          : "No syntax issues were found in the crontab file.");
    return 0;
}

static int run(const Call *call) {
    Spool spool = {.root = call->root, .dialect = dialect_default(), .caller_is_root = getuid() == 0};

    if (call->dialect && (!call->root || dialect_from_string(call->dialect, &spool.dialect) < 0))
        return usage_error("--dialect takes debian or cronie, and needs --root");

    const struct passwd *entry = getpwuid(getuid());
    if (!entry)
        return log_failure(ESRCH, "crontab: your UID isn't in the passwd file.");

    _cleanup_free_ char *caller = xstrdup(entry->pw_name);
    if (call->user) {
        bool debian = spool.dialect == DIALECT_DEBIAN;

        if (!(entry = getpwnam(call->user)) && (spool.caller_is_root || debian))
            return log_failure(ESRCH, "crontab:  user `%s' unknown", call->user);
        if (!spool.caller_is_root && !(debian && streq(entry->pw_name, caller)))
            return log_failure(EPERM, "must be privileged to use -u");
    }

    _cleanup_free_ char *user = xstrdup(entry->pw_name);
    spool.caller = caller;
    spool.user = user;
    spool.uid = entry->pw_uid;
    spool.gid = entry->pw_gid;

    switch (call->action) {
    case 'l':
        return list(&spool);
    case 'r':
        return remove_crontab(&spool, call->ask_first);
    case 'e':
        return edit(&spool);
    default:
        return replace(&spool, call->file, call->action == 'n');
    }
}

int main(int argc, char **argv) {
    Call call = {};

    /* cron's packages leave a dpkg-statoverride behind that makes this file setgid. */
    if (setresgid(getgid(), getgid(), getgid()) < 0 || setresuid(getuid(), getuid(), getuid()) < 0) {
        (void)log_errno(errno, "crontab: cannot drop privileges");
        return EXIT_FAILURE;
    }
    (void)setlocale(LC_CTYPE, "");

    int r = parse_arguments(argc, argv, &call);
    if (r > 0)
        r = run(&call);
    return r < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
