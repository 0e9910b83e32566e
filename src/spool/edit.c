/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/text.h"
#include "spool/changes.h"
#include "spool/edit.h"
#include "spool/table.h"
#include "spool/verify.h"

#define TEMPLATE \
    "# One job a line; crontab(5) has the details. For example, at 05:00 each Monday:\n" \
    "# 0 5 * * mon  tar -czf backup.tar.gz Documents\n" \
    "#\n" \
    "# minute  hour  day-of-month  month  day-of-week  command\n"

#define EXIT_NOT_FOUND 127

typedef struct Draft {
    const Spool *spool;
    char *directory, *path;
    Buffer original; /* the crontab when the edit began */
    Buffer offered;  /* what the editor first got */
    bool keep;
} Draft;

int confirm(const char *question) {
    _cleanup_free_ char *answer = NULL;
    size_t size = 0;

    for (;;) {
        (void)printf("%s (y/n) ", question);
        (void)fflush(stdout);
        if (getline(&answer, &size, stdin) < 0)
            return -ENODATA;
        if (*answer && strchr("yYnN", *answer))
            return *answer == 'y' || *answer == 'Y';
        log_error("Enter Y or N");
    }
}

static bool same_text(const Buffer *a, const Buffer *b) {
    return a->size == b->size && (a->size == 0 || memcmp(a->data, b->data, a->size) == 0);
}

static int remove_entry(const char *path, const struct stat *st, int type, struct FTW *position) {
    (void)st, (void)type, (void)position;
    return remove(path);
}

static void draft_done(Draft *draft) {
    if (draft->keep)
        log_error("crontab: edits left in %s", draft->path);
    else if (draft->path) /* with the editor's backups */
        (void)nftw(draft->directory, remove_entry, 4, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    free(draft->directory);
    free(draft->path);
    buffer_done(&draft->original);
    buffer_done(&draft->offered);
}

/* A directory of its own keeps the draft private however the editor saves it. Editors know the file by its name. */
static int draft_create(Draft *draft) {
    const char *parent = isempty(getenv("TMPDIR")) ? "/tmp" : getenv("TMPDIR");

    draft->directory = xasprintf("%s/crontab.XXXXXX", parent);
    if (!mkdtemp(draft->directory))
        return log_errno(errno, "crontab: cannot create a draft in %s", parent);

    draft->path = xasprintf("%s/crontab", draft->directory);
    _cleanup_close_ int fd = open(draft->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    int r = fd < 0 ? -errno : write_all(fd, draft->offered.data, draft->offered.size);
    return r < 0 ? log_errno(r, "crontab: cannot write %s", draft->path) : 0;
}

static int draft_read(const Draft *draft, Buffer *text) {
    _cleanup_close_ int fd = open(draft->path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK | O_NOFOLLOW);
    struct stat st;

    if (fd >= 0 && fstat(fd, &st) >= 0 && !S_ISREG(st.st_mode))
        return log_failure(EINVAL, "crontab: %s is no longer a regular file", draft->path);

    int r = fd < 0 ? -errno : table_read(fd, text);
    return r < 0 ? log_errno(r, "crontab: cannot read %s", draft->path) : 0;
}

static bool has_other_files(const Draft *draft) {
    _cleanup_free_ struct dirent **entries = NULL;
    int n = scandir(draft->directory, &entries, NULL, NULL);

    for (int i = 0; i < n; i++)
        free(entries[i]);
    return n > 3; /* ".", ".." and the draft */
}

static const char *choose_editor(Dialect dialect) {
    if (!isempty(getenv("VISUAL")))
        return getenv("VISUAL");
    if (!isempty(getenv("EDITOR")))
        return getenv("EDITOR");
    return dialect == DIALECT_DEBIAN ? "/usr/bin/sensible-editor" : "vi";
}

static void ignore_signal(int number) {
    (void)number;
}

static int run_editor(const Draft *draft) {
    /* These are the editor's to deal with. Unlike SIG_IGN, a handler is not passed on to it. */
    static const int signals[] = {SIGHUP, SIGINT, SIGQUIT};
    const char *editor = choose_editor(draft->spool->dialect);
    _cleanup_free_ char *command = xasprintf("%s \"$1\"", editor);
    sighandler_t before[ELEMENTSOF(signals)];
    int status = 0;

    (void)signal(SIGCHLD, SIG_DFL);
    for (size_t i = 0; i < ELEMENTSOF(signals); i++)
        before[i] = signal(signals[i], ignore_signal);

    pid_t pid = fork();
    if (pid == 0) {
        (void)execl("/bin/sh", "sh", "-c", command, "sh", draft->path, NULL);
        _exit(EXIT_NOT_FOUND);
    }
    int r = pid < 0 || TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0 ? -errno : 0;

    for (size_t i = 0; i < ELEMENTSOF(signals); i++)
        (void)signal(signals[i], before[i]);
    if (r < 0)
        return log_errno(r, "crontab: cannot run \"%s\"", editor);
    if (WIFSIGNALED(status))
        return log_failure(EINTR, "crontab: \"%s\" killed; signal %i", editor, WTERMSIG(status));
    if (WEXITSTATUS(status) != 0)
        return log_failure(EINTR, "crontab: \"%s\" exited with status %i", editor, WEXITSTATUS(status));
    return 0;
}

/* An edit may last hours, in which a script or another terminal installs a crontab of its own. */
static int check_for_other_edit(const Draft *draft) {
    _cleanup_(buffer_done) Buffer current = {};

    int r = table_get(draft->spool, &current);
    if (r < 0 || same_text(&current, &draft->original))
        return r;

    log_error("crontab: the crontab was changed by someone else during this edit");
    return isatty(STDIN_FILENO) && confirm("Do you want to overwrite those changes?") > 0 ? 0 : -ESTALE;
}

static int install(Draft *draft, const Buffer *text, const Crontab *crontab) {
    int r = check_for_other_edit(draft);
    if (r >= 0)
        r = table_install(draft->spool, crontab);
    if (r < 0)
        return r;

    draft->keep = false;
    if (isatty(STDERR_FILENO))
        changes_print(draft->spool, &draft->original, text);
    return 0;
}

/* Returns 1 to go round again. */
static int edit_once(Draft *draft) {
    _cleanup_(buffer_done) Buffer text = {};
    int edited = run_editor(draft), r = draft_read(draft, &text);

    /* An editor that dies may leave the work in a file of its own beside the draft. */
    draft->keep = r < 0 || !same_text(&text, &draft->offered) || (edited < 0 && has_other_files(draft));
    if (edited < 0 || r < 0)
        return MIN(edited, r);
    if (!draft->keep) {
        log_info("%s", draft->spool->dialect == DIALECT_DEBIAN ? "No modification made"
                                                               : "crontab: no changes made to crontab");
        return 0;
    }

    log_info("crontab: installing new crontab");
    _cleanup_(crontab_freep) Crontab *crontab = verify_text(draft->spool, &text, draft->path);
    if (crontab)
        return install(draft, &text, crontab);

    verify_report_refusal(draft->spool);
    return confirm("Do you want to retry the same edit?");
}

int edit(const Spool *spool) {
    _cleanup_(draft_done) Draft draft = {.spool = spool};

    int r = table_get(spool, &draft.original);
    if (r < 0)
        return r;
    if (r > 0)
        buffer_append(&draft.offered, draft.original.data, draft.original.size);
    else {
        log_info("no crontab for %s - using an empty one", spool->user);
        buffer_puts(&draft.offered, spool->dialect == DIALECT_DEBIAN ? TEMPLATE : "");
    }

    r = draft_create(&draft);
    if (r < 0)
        return r;
    do
        r = edit_once(&draft);
    while (r > 0);
    return r;
}
