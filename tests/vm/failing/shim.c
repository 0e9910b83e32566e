/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* For LD_PRELOAD: of the calls of the kind FAIL_KIND (alloc, write or read), the one with the number FAIL_AT fails.
 * The file FAIL_TALLY gets a Tally.
 * Forked children count along, and programs that are executed are left alone. */

#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <pwd.h>
#include <security/pam_appl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* NOLINTBEGIN: the names and signatures are the C library's. */

#define STACKS_MAX 4096
#define FRAMES_MAX 32

typedef struct Tally {
    int64_t calls, crash; /* how many calls of the kind there were, and the signal of a crash, if any */
    /* Where FAIL_AT is 0: the number of the first call with each stack, and a hash of that. */
    int64_t n_stacks, firsts[STACKS_MAX];
    uint64_t stacks[STACKS_MAX];
} Tally;

static Tally *tally;
static char failing_kind;
static int64_t failing_call;

static void note_crash(int number) {
    tally->crash = number;
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

__attribute__((constructor)) static void set_up(void) {
    const char *kind = getenv("FAIL_KIND"), *at = getenv("FAIL_AT"), *path = getenv("FAIL_TALLY");
    if (!kind || !at || !path)
        abort();

    int fd = open64(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
    if (fd < 0 || ftruncate(fd, sizeof(Tally)) < 0 ||
        (tally = mmap(NULL, sizeof(Tally), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)) == MAP_FAILED)
        abort();
    (void)close(fd);
    (void)getpwuid(0); /* glibc 2.36 crashes if the first lookup lacks memory */
    (void)unsetenv("LD_PRELOAD");
    (void)signal(SIGSEGV, note_crash);
    (void)signal(SIGABRT, note_crash);
    failing_call = atoll(at);
    if (failing_call == 0)
        (void)backtrace((void *[1]){}, 1); /* the first call allocates */
    failing_kind = *kind;
}

static void note_stack(int64_t call) {
    void *frames[FRAMES_MAX];
    uint64_t hash = 0;

    for (int i = backtrace(frames, FRAMES_MAX); i-- > 0;)
        hash = hash * 1000003 + (uintptr_t)frames[i];
    for (int64_t i = 0; i < tally->n_stacks && i < STACKS_MAX; i++)
        if (tally->stacks[i] == hash)
            return;

    int64_t place = __atomic_fetch_add(&tally->n_stacks, 1, __ATOMIC_SEQ_CST);
    if (place < STACKS_MAX) {
        tally->stacks[place] = hash;
        tally->firsts[place] = call;
    }
}

static bool fails(const char *kind, int error) {
    if (*kind != failing_kind)
        return false;

    int64_t call = __atomic_add_fetch(&tally->calls, 1, __ATOMIC_SEQ_CST);
    if (failing_call == 0)
        note_stack(call);
    if (call != failing_call)
        return false;
    errno = error;
    return true;
}

/* dlsym() allocates. */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t n, size_t size);
void *__libc_realloc(void *p, size_t size);

void *malloc(size_t size) {
    return fails("alloc", ENOMEM) ? NULL : __libc_malloc(size);
}

void *calloc(size_t n, size_t size) {
    return fails("alloc", ENOMEM) ? NULL : __libc_calloc(n, size);
}

void *realloc(void *p, size_t size) {
    return size > 0 && fails("alloc", ENOMEM) ? NULL : __libc_realloc(p, size);
}

#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))
#define WRAP(kind, error, type, name, parameters, ...) \
    type name parameters { \
        return fails(kind, error) ? -1 : NEXT(name)(__VA_ARGS__); \
    }

WRAP("write", ENOSPC, ssize_t, write, (int fd, const void *data, size_t n), fd, data, n)
WRAP("write", ENOSPC, ssize_t, pwrite64, (int fd, const void *data, size_t n, off64_t at), fd, data, n, at)
WRAP("write", EIO, int, fsync, (int fd), fd)
WRAP("write", EIO, int, fdatasync, (int fd), fd)
WRAP("write", EDQUOT, int, fchown, (int fd, uid_t uid, gid_t gid), fd, uid, gid)
WRAP("write", EIO, int, fchmod, (int fd, mode_t mode), fd, mode)
WRAP("read", EIO, ssize_t, read, (int fd, void *data, size_t n), fd, data, n)
WRAP("read", EIO, ssize_t, pread64, (int fd, void *data, size_t n, off64_t at), fd, data, n, at)
WRAP("read", EIO, int, stat64, (const char *path, struct stat64 *st), path, st)
WRAP("read", EIO, int, lstat64, (const char *path, struct stat64 *st), path, st)

/* Only the renaming that puts a file that was just written in its place. */
int renameat(int from_fd, const char *from, int to_fd, const char *to) {
    bool fresh = strstr(from, ".#") || strstr(from, ".new.");

    return fresh && fails("write", ENOSPC) ? -1 : NEXT(renameat)(from_fd, from, to_fd, to);
}

/* Linux-PAM 1.5 crashes when it lacks memory for its configuration, which is not ours to mend. */
int pam_start_confdir(const char *service, const char *user, const struct pam_conv *conversation, const char *directory,
                      pam_handle_t **ret) {
    sighandler_t before = signal(SIGSEGV, SIG_DFL);
    int r = NEXT(pam_start_confdir)(service, user, conversation, directory, ret);

    (void)signal(SIGSEGV, before);
    return r;
}

static int open_or_fail(int directory, const char *path, int flags, va_list rest) {
    bool creates = ((flags & O_CREAT) && faccessat(directory, path, F_OK, 0) < 0) || (flags & O_TMPFILE) == O_TMPFILE;

    if (creates ? fails("write", ENOSPC) : !(flags & O_DIRECTORY) && fails("read", EIO))
        return -1;
    return NEXT(openat64)(directory, path, flags, creates || (flags & O_CREAT) ? va_arg(rest, mode_t) : 0);
}

int openat64(int directory, const char *path, int flags, ...) {
    va_list rest;

    va_start(rest, flags);
    int fd = open_or_fail(directory, path, flags, rest);
    va_end(rest);
    return fd;
}

int open64(const char *path, int flags, ...) {
    va_list rest;

    va_start(rest, flags);
    int fd = open_or_fail(AT_FDCWD, path, flags, rest);
    va_end(rest);
    return fd;
}

/* NOLINTEND */
