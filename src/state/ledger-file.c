/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/strv.h"
#include "base/text.h"
#include "state/ledger-file.h"
#include "state/store.h"

/* Room for more open runs than a host can have processes for. */
#define LEDGER_SIZE_MAX (16U << 20)
#define UNSAVED_MARKER RUNTIME_DIR "/unsaved"
#define PID_RANGE ((off_t)1 << 23)

static int set_lock(int fd, short type, off_t start, off_t length) {
    struct flock lock = {.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length};

    return TEMP_FAILURE_RETRY(fcntl(fd, F_OFD_SETLKW, &lock)) < 0 ? -errno : 0;
}

/* Some place in [start, end) that another holds, or -1. */
static off_t find_lock(int fd, off_t start, off_t end) {
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = start, .l_len = end - start};

    return start < end && fcntl(fd, F_OFD_GETLK, &lock) >= 0 && lock.l_type != F_UNLCK ? MAX(lock.l_start, start) : -1;
}

/* Byte 0 guards the record. */
static off_t presence_base(Presence presence) {
    return PID_RANGE * (presence + 1);
}

static int open_persistent(const char *name) {
    _cleanup_free_ char *path = xasprintf(LEDGER_DIR "/%s", name);

    int fd = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    if (fd >= 0 || errno != ENOENT)
        return fd < 0 ? -errno : fd;

    (void)mkdir(STATE_DIR, 0755);
    _cleanup_close_ int directory = open_directory(LEDGER_DIR, 0700);
    if (directory < 0)
        return directory;
    fd = openat(directory, name, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (fd < 0)
        return -errno;
    (void)fsync(directory);
    return fd;
}

int ledger_file_open(LedgerFile *file, const char *name) {
    _cleanup_free_ char *path = xasprintf(RUNTIME_LEDGER_DIR "/%s", name);

    *file = LEDGER_FILE_CLOSED;
    file->name = name;
    file->runtime_fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (file->runtime_fd < 0)
        return log_errno(errno, "Cannot open %s", path);

    file->persistent_fd = open_persistent(name); /* a failure is reported when there is something to write */
    return 0;
}

void ledger_file_close(LedgerFile *file) {
    closep(&file->runtime_fd);
    closep(&file->persistent_fd);
    ledger_done(&file->ledger);
}

static int read_ledger(int fd, Ledger *ret) {
    _cleanup_(buffer_done) Buffer text = {};

    int r = fd < 0 ? -ENOENT : lseek(fd, 0, SEEK_SET) < 0 ? -errno : read_all(fd, LEDGER_SIZE_MAX, &text);
    return r < 0 ? r : text.size == 0 ? -ENOENT : ledger_parse(text.data, ret);
}

static int read_ledger_at(const char *root, const char *directory, const char *name, Ledger *ret) {
    _cleanup_free_ char *below = path_below(root, directory), *path = xasprintf("%s/%s", below, name);
    _cleanup_close_ int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);

    return fd < 0 ? -errno : read_ledger(fd, ret);
}

void ledger_file_begin(LedgerFile *file) {
    int r = set_lock(file->runtime_fd, F_WRLCK, 0, 1);
    if (r < 0)
        log_warning_errno(r, "Cannot lock the ledger of %s", file->name);

    int runtime = read_ledger(file->runtime_fd, &file->ledger);
    if (runtime >= 0)
        return;

    r = file->persistent_fd >= 0 ? read_ledger(file->persistent_fd, &file->ledger)
                                 : read_ledger_at(NULL, LEDGER_DIR, file->name, &file->ledger);
    file->damaged = r < 0 && (r != -ENOENT || runtime != -ENOENT);
    if (r == -EPROTONOSUPPORT)
        log_warning("The ledger of %s is from a later version of crontimer, and starts afresh.", file->name);
    else if (file->damaged)
        log_warning("The ledger of %s is damaged, and starts afresh.", file->name);
    else if (runtime != -ENOENT)
        log_warning("The ledger of %s is damaged in %s; using the copy in %s.", file->name, RUNTIME_LEDGER_DIR,
                    LEDGER_DIR);
}

/* `fd` may be the error from opening the file. */
static int write_ledger(int fd, const Ledger *ledger, bool durable) {
    _cleanup_(buffer_done) Buffer text = {};

    if (fd < 0)
        return fd;

    /* Padding keeps the file's size, so that a sync has no metadata to write. */
    ledger_format(ledger, &text);
    buffer_printf(&text, "%*s\n", (int)(511 - text.size % 512), "");

    ssize_t n = pwrite(fd, text.data, text.size, 0);
    if (n < 0 || (durable && fdatasync(fd) < 0))
        return -errno;
    return (size_t)n < text.size ? -ENOSPC : 0;
}

static void mark_unsaved(void) {
    _cleanup_close_ int fd = open(UNSAVED_MARKER, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
}

void ledger_file_commit(LedgerFile *file, bool durable) {
    int r = write_ledger(file->runtime_fd, &file->ledger, /* durable= */ false);
    if (r < 0)
        log_warning_errno(r, "Cannot write the ledger of %s to %s", file->name, RUNTIME_LEDGER_DIR);

    r = write_ledger(file->persistent_fd, &file->ledger, durable);
    if (r < 0) {
        log_warning_errno(r, "The ledger of %s lasts only until the next boot: cannot write to %s", file->name,
                          LEDGER_DIR);
        mark_unsaved();
    }
    ledger_file_unlock(file);
}

static int save_if_behind(const char *name) {
    _cleanup_(ledger_file_close) LedgerFile file = LEDGER_FILE_CLOSED;
    _cleanup_(buffer_done) Buffer current = {}, saved = {};
    _cleanup_(ledger_done) Ledger on_disk = {};

    if (ledger_file_open(&file, name) < 0 || set_lock(file.runtime_fd, F_WRLCK, 0, 1) < 0 ||
        read_ledger(file.runtime_fd, &file.ledger) < 0)
        return 0;

    (void)read_ledger(file.persistent_fd, &on_disk);
    ledger_format(&file.ledger, &current);
    ledger_format(&on_disk, &saved);
    return streq(current.data, saved.data) ? 0 : write_ledger(file.persistent_fd, &file.ledger, /* durable= */ true);
}

void ledger_save_unsaved(void) {
    _cleanup_(strv_freep) char **names = NULL;

    if (unlink(UNSAVED_MARKER) < 0)
        return;

    /* No job is renamed meanwhile. */
    _cleanup_close_ int store = store_open(/* exclusive= */ false);
    int r = list_directory(RUNTIME_LEDGER_DIR, &names);
    for (size_t i = 0; r >= 0 && names[i]; i++)
        r = save_if_behind(names[i]);
    if (r < 0)
        mark_unsaved();
}

void ledger_file_unlock(LedgerFile *file) {
    (void)set_lock(file->runtime_fd, F_UNLCK, 0, 1);
}

void ledger_file_leave(LedgerFile *file) {
    (void)set_lock(file->runtime_fd, F_UNLCK, PID_RANGE, 0);
}

int ledger_file_enter(LedgerFile *file, Presence presence) {
    ledger_file_leave(file);
    return set_lock(file->runtime_fd, F_WRLCK, presence_base(presence) + getpid(), 1);
}

unsigned ledger_file_signal(const LedgerFile *file, Presence presence, int signal) {
    off_t base = presence_base(presence);
    unsigned n = 0;

    for (off_t start = base + 1, found; (found = find_lock(file->runtime_fd, start, base + PID_RANGE)) >= 0;) {
        /* The kernel names any lock in a range, not the first. */
        for (off_t lower; (lower = find_lock(file->runtime_fd, start, found)) >= 0;)
            found = lower;
        if (signal != 0)
            (void)kill((pid_t)(found - base), signal);
        start = found + 1;
        n++;
    }
    return n;
}

bool ledger_file_is_alive(const LedgerFile *file, pid_t pid) {
    for (Presence presence = 0; presence < N_PRESENCES; presence++)
        if (find_lock(file->runtime_fd, presence_base(presence) + pid, presence_base(presence) + pid + 1) >= 0)
            return true;
    return false;
}

char *ledger_file_current_name(const LedgerFile *file) {
    _cleanup_free_ char *link = xasprintf("/proc/self/fd/%i", file->runtime_fd);
    char target[PATH_MAX] = "";

    return xstrdup(readlink(link, target, sizeof target - 1) > 0 ? path_filename(target) : file->name);
}

int ledger_peek(const char *root, const char *name, Ledger *ret) {
    _cleanup_free_ char *directory = path_below(root, RUNTIME_LEDGER_DIR), *path = xasprintf("%s/%s", directory, name);
    _cleanup_(ledger_file_close) LedgerFile file = LEDGER_FILE_CLOSED;

    /* The shared lock only waits out a writer, so that the record and the presences agree. */
    file.runtime_fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file.runtime_fd >= 0)
        (void)set_lock(file.runtime_fd, F_RDLCK, 0, 1);

    int r = read_ledger(file.runtime_fd, ret);
    if (r < 0)
        r = read_ledger_at(root, LEDGER_DIR, name, ret);
    if (r < 0)
        return r;

    FOREACH_ARRAY(run, ret->open, ret->n_open)
        if (!ledger_file_is_alive(&file, run->pid))
            run->result = RESULT_INTERRUPTED;
    return 0;
}
