/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Reading files that may never answer. A call on a dead mount cannot be broken off, so children make the calls, and one
 * that hangs is left behind with its file. */

#include <sys/stat.h>

#include "base/buffer.h"
#include "base/clock.h"

typedef enum CopyKind {
    COPY_OF_FILE,
    COPY_OF_FINISHED_FILE, /* only if nobody is still writing it */
    COPY_OF_DIRECTORY,     /* its content is the sorted names, each ended by NUL */
} CopyKind;

typedef enum CopyState {
    COPY_MADE, /* without content, unless it is a regular file or the directory that was asked for */
    COPY_ABSENT,
    COPY_TOO_LARGE,
    /* These do not tell what the file holds. */
    COPY_UNFINISHED,
    COPY_FAILED,
    COPY_LATE,
} CopyState;

/* Differs after any change to a file, and for any other file in its place. */
typedef struct FileVersion {
    char text[64];
} FileVersion;

FileVersion file_version(const struct stat *st);

/* It has no padding, and so can be stored and compared as it is. */
typedef struct FileFacts {
    usec_t changed; /* the status change time; 0 for a directory */
    FileVersion version;
    CopyState state;
    int error;               /* for COPY_FAILED */
    mode_t entry_mode, mode; /* without and with following a link */
    uid_t entry_owner, owner;
    uint32_t n_links;
    uint8_t indirect; /* a link or a mount of its own leads to it, so it can change with no event in its directory */
    uint8_t remote;   /* another host or a process serves it, which may change it unseen, or hang */
    uint16_t kept;    /* these are of an earlier copy, which stands in for one that could not be made */
    char selinux_label[256]; /* empty if it has none, or a longer one */
} FileFacts;

typedef struct FileCopy {
    char *path;
    CopyKind kind;
    FileFacts facts;
    Buffer content;
} FileCopy;

static inline bool copy_state_is_known(CopyState state) {
    return state < COPY_UNFINISHED;
}

/* Fills in the facts and the content. Returns within `patience`. `root` may be NULL. */
void file_copies_make(FileCopy *const *copies, size_t n, const char *root, usec_t patience);

void file_copy_encode(const FileCopy *copy, Buffer *out);
/* Returns false at the end, or where the rest is damaged. */
bool file_copy_decode(const Buffer *encoded, size_t *offset, FileCopy *ret);
void file_copy_done(FileCopy *copy);
