/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Writing to /var without depending on it. A write to a frozen file system sleeps until the thaw, and not even SIGKILL
 * ends it. So a child makes the write, and is left behind if it stalls. */

#include "base/buffer.h"

typedef int DiskWork(const void *argument);

/* Returns what `work` does, which is 0 or a negative errno. -ETIMEDOUT after two seconds of waiting for the disk, and
 * -EBUSY at once while any earlier work is still stalled, so that such children do not pile up. Work that has timed out
 * may yet be done later. The child has none of the caller's open files. */
int disk_write(DiskWork *work, const void *argument);

/* Writes over the start of a file that exists, and syncs it. It may stall. */
int overwrite_synced(const char *path, const char *text, size_t size);
/* That, within the bounds of disk_write(), for a file that is open to read. Each run does it twice, so the child shares
 * the caller's memory, which costs a fifth of a fork. */
int disk_overwrite(int fd, const Buffer *text);
