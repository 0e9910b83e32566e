/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/buffer.h"

/* Keeps errno, and sets *fd to -1. */
void closep(int *fd);
DEFINE_CLEANUP(FILE *, fclose);
#define _cleanup_close_ _cleanup_(closep)
#define _cleanup_fclose_ _cleanup_(fclosep)

/* For files whose absence means something, such as a zone's. An error that says nothing about the file, as a lack of
 * memory or a failing disk does, ends the process: going on would give wrong times. */
void exit_if_host_failed(int error, const char *path);

#define READ_CHUNK 16384

/* Appends all that is left to read. -EFBIG past `limit` bytes, having appended all but at most a chunk of them. */
int read_all(int fd, size_t limit, Buffer *out);
int read_file_at(int dir_fd, const char *path, size_t limit, Buffer *out);
int write_all(int fd, const void *data, size_t size);
/* In one call, whatever the file's offset. -ENOSPC if only a part fits. */
int write_at_start(int fd, const void *data, size_t size);

static inline bool contents_equal(const Buffer *a, const Buffer *b) {
    return a->size == b->size && (a->size == 0 || memcmp(a->data, b->data, a->size) == 0);
}

/* Readers see the old content or the new. With `durable`, so does the next boot. */
int replace_file_at(int dir_fd, const char *name, const Buffer *content, mode_t mode, bool durable);

/* Likewise, but where there is no room for a second copy it writes in place, and a reader may see a mix. */
int rewrite_file_at(int dir_fd, const char *name, const Buffer *content, mode_t mode);

/* A short text that is kept as the target of a link. That is made in one step, and needs no space on a tmpfs. */
typedef struct Note {
    char text[NAME_MAX + 1];
} Note;

int note_read(const char *path, Note *ret);
int note_write(const char *path, const char *text);

/* Makes the directory if it is missing, though not its parents. Returns a descriptor. */
int open_directory(const char *path, mode_t mode);

/* The sorted names in a directory, but for those that start with a dot. A missing directory is empty. */
int list_directory(const char *path, char ***ret);
/* Likewise, but only the names that `wanted` picks. */
int list_directory_matching(const char *path, bool (*wanted)(const char *name, const void *context),
                            const void *context, char ***ret);

/* For a name in one of our own directories. It allocates nothing, and so cannot end the process. */
typedef struct ShortPath {
    char text[2 * (NAME_MAX + 1)];
} ShortPath;

ShortPath path_in(const char *directory, const char *name);

/* `path` is absolute. `root` may be NULL. */
char *path_below(const char *root, const char *path);
const char *path_filename(const char *path);
