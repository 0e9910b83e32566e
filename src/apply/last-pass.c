/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <fcntl.h>
#include <unistd.h>

#include "apply/last-pass.h"
#include "base/alloc.h"
#include "base/fs.h"
#include "base/paths.h"
#include "base/text.h"

#define LIST_NAME "last-pass"
/* In GENERATOR_DIR, which a reload replaces. */
#define VALID_FLAG "crontimer.last-pass"

/* The file starts with the size and the text of the memo of names. Then it has for each job this, its name with a NUL,
 * and the encoded job. */
typedef struct Header {
    Arming arming;
    uint64_t basis; /* of its timer; 0 if the job cannot be settled */
    uint64_t encoded_size;
} Header;

typedef struct Entry {
    Header header;
    const char *name, *encoded;
} Entry;

/* Most jobs have the zone of the one before. */
typedef struct LastBasis {
    const Zone *zone;
    uint64_t basis;
} LastBasis;

static uint64_t basis_of(const Host *host, const Job *job, LastBasis *last) {
    if (!schedule_has_calendar(&job->schedule))
        return 0;
    if (job->zone != last->zone)
        *last = (LastBasis){job->zone, plan_basis(job->zone, host->zone, host->now)};
    return last->basis;
}

static bool next_entry(const Buffer *list, size_t *offset, Entry *ret) {
    if (list->size - *offset < sizeof(Header))
        return false;
    memcpy(&ret->header, list->data + *offset, sizeof(Header));
    ret->name = list->data + *offset + sizeof(Header);

    size_t start = *offset + sizeof(Header) + strlen(ret->name) + 1;
    if (start > list->size || list->size - start < ret->header.encoded_size)
        return false;
    ret->encoded = list->data + start;
    *offset = start + ret->header.encoded_size;
    return true;
}

/* Jobs that have not changed keep their order, so the search goes on from `next`. */
static Change *find_change(const Pass *pass, const char *name, size_t *next) {
    bool adjacent = *next < pass->n_changes && streq(pass->changes[*next].job->name, name);
    const Job *job = adjacent ? pass->changes[*next].job : map_get(&pass->host->jobs_by_name, name);

    while (job && *next < pass->n_changes)
        if (pass->changes[(*next)++].job == job)
            return &pass->changes[*next - 1];
    return NULL;
}

static bool settle(const Pass *pass, Change *change, const Entry *entry, LastBasis *last) {
    const Header *header = &entry->header;
    const Job *job = change->job;
    Buffer *encoded = &change->encoded;

    if (header->basis == 0 || header->basis != basis_of(pass->host, job, last) || change->booting ||
        map_get(&pass->found.markers.pending, job->name) || !job_is_plain(job, &pass->units))
        return false;

    store_encode(job, &header->arming, encoded);
    if (encoded->size != header->encoded_size || memcmp(encoded->data, entry->encoded, encoded->size) != 0)
        return false;

    change->arming = header->arming;
    change->settled = change->plain = true;
    return true;
}

/* 0 if the file is too short. */
static size_t start_of_entries(const Buffer *list) {
    size_t memo_size;

    if (list->size < sizeof memo_size)
        return 0;
    memcpy(&memo_size, list->data, sizeof memo_size);
    return memo_size <= list->size - sizeof memo_size ? sizeof memo_size + memo_size : 0;
}

void last_pass_take(Pass *pass, bool use) {
    Buffer *list = &pass->last_pass;

    pass->continues = unlinkat(pass->unit_directory, VALID_FLAG, 0) >= 0 && use &&
                      read_file_at(AT_FDCWD, RUNTIME_DIR "/" LIST_NAME, SIZE_MAX, list) >= 0 &&
                      start_of_entries(list) > 0;
    if (pass->continues)
        name_memo_recall(&pass->names, list->data + sizeof(size_t), start_of_entries(list) - sizeof(size_t));
}

static bool read_entries(Pass *pass) {
    const Buffer *list = &pass->last_pass;
    Situation *found = &pass->found;
    bool calm = !found->markers.start_all && pass->clock_step == 0;
    size_t offset = start_of_entries(list), next = 0;
    LastBasis last = {};

    for (Entry entry; next_entry(list, &offset, &entry);) {
        Change *change = calm ? find_change(pass, entry.name, &next) : NULL;
        Buffer encoded = {};
        StoredJob *stored;

        if (change && settle(pass, change, &entry, &last))
            continue;
        buffer_append(&encoded, entry.encoded, entry.header.encoded_size);
        if (store_decode(&encoded, pass->host->zone, &stored) < 0)
            return false;
        ARRAY_APPEND(found->old, found->n_old, ((OldJob){stored, WAS_SCHEDULED}));
    }
    return offset == list->size;
}

void last_pass_settle(Pass *pass) {
    Situation *found = &pass->found;

    if (!pass->continues || read_entries(pass))
        return;

    pass->continues = false;
    FOREACH_ARRAY(change, pass->changes, pass->n_changes)
        change->settled = false;
    FOREACH_ARRAY(old, found->old, found->n_old)
        stored_job_free(old->stored);
    found->n_old = 0;
}

void last_pass_leave(Pass *pass) {
    _cleanup_close_ int directory = open_directory(RUNTIME_DIR, 0755);
    _cleanup_(buffer_done) Buffer list = TAKE_VALUE(pass->last_pass, (Buffer){}); /* for its memory */
    const Buffer *memo = &pass->names.text;
    LastBasis last = {};

    list.size = 0;
    buffer_append(&list, &memo->size, sizeof memo->size);
    buffer_append(&list, memo->data, memo->size);
    FOREACH_ARRAY(change, pass->changes, pass->n_changes) {
        const Job *job = change->job;
        bool may_settle = change->plain && !*change->arming.drop_ins_from;
        Header header = {change->arming, may_settle ? basis_of(pass->host, job, &last) : 0, change->encoded.size};

        buffer_append(&list, &header, sizeof header);
        buffer_append(&list, job->name, strlen(job->name) + 1);
        buffer_append(&list, change->encoded.data, change->encoded.size);
    }

    /* The old one goes first, since /run may be short of room. */
    (void)unlinkat(directory, LIST_NAME, 0);
    if (pass->result >= 0 && replace_file_at(directory, LIST_NAME, &list, 0600, /* durable= */ false) >= 0)
        (void)mknodat(pass->unit_directory, VALID_FLAG, S_IFREG | 0644, 0);
}
