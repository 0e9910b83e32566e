/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/limits.h"
#include "crontab/names.h"
#include "state/store.h"

#define STORE_VERSION "1"
#define ENCODED_MAX (CRONTAB_ENVIRONMENT_MAX + 4 * CRONTAB_LINE_MAX + JOB_SETTINGS_MAX * (SETTING_LENGTH_MAX + 16))

/* Entries are KEY=VALUE, each ended by NUL: the one byte that no value can hold, so nothing needs escaping. */
typedef enum Key {
    KEY_VERSION,
    KEY_NAME,
    KEY_PATH,
    KEY_FORMAT,
    KEY_DIALECT,
    KEY_USER,
    KEY_SCHEDULE,
    KEY_COMMAND,
    KEY_HOST_ZONE,
    KEY_FIRST_NUMBER,
    KEY_LINE = KEY_FIRST_NUMBER,
    KEY_OWNER,
    KEY_PUBLIC,
    KEY_SEED,
    KEY_QUIRKS,
    KEY_ARMED,
    KEY_ARMED_MONOTONIC,
    KEY_RENEWAL,
    KEY_FIRST_OPTIONAL,
    KEY_LABEL = KEY_FIRST_OPTIONAL,
    KEY_SELINUX_LABEL,
    KEY_INPUT,
    KEY_AWAY,
    KEY_MADE,
    KEY_MADE_UNTIL,
    KEY_OWED,
    KEY_DROP_INS_FROM,
    KEY_VARIABLE,
    KEY_SETTING,
    N_KEYS,
} Key;

static const char *const key_names[N_KEYS] = {
    [KEY_VERSION] = "version",
    [KEY_NAME] = "name",
    [KEY_PATH] = "path",
    [KEY_FORMAT] = "format",
    [KEY_DIALECT] = "dialect",
    [KEY_USER] = "user",
    [KEY_SCHEDULE] = "schedule",
    [KEY_COMMAND] = "command",
    [KEY_HOST_ZONE] = "host-zone",
    [KEY_LINE] = "line",
    [KEY_OWNER] = "owner",
    [KEY_PUBLIC] = "public",
    [KEY_SEED] = "seed",
    [KEY_QUIRKS] = "quirks",
    [KEY_ARMED] = "armed",
    [KEY_ARMED_MONOTONIC] = "armed-monotonic",
    [KEY_RENEWAL] = "renewal",
    [KEY_LABEL] = "label",
    [KEY_INPUT] = "input",
    [KEY_VARIABLE] = "variable",
    [KEY_SETTING] = "setting",
    [KEY_AWAY] = "away",
    [KEY_MADE] = "made",
    [KEY_MADE_UNTIL] = "made-until",
    [KEY_OWED] = "owed",
    [KEY_DROP_INS_FROM] = "drop-ins-from",
    [KEY_SELINUX_LABEL] = "selinux-label",
};

void stored_job_free(StoredJob *stored) {
    if (!stored)
        return;

    buffer_done(&stored->encoded);
    free(stored->variables);
    free(stored->settings);
    free(stored->file_name);
    free(stored);
}

void stored_jobs_free(StoredJob **jobs, size_t n) {
    FOREACH_ARRAY(stored, jobs, n)
        stored_job_free(*stored);
    free(jobs);
}

/* Each pass encodes every job, and this way the length of each key is known beforehand. */
#define _inline_ inline __attribute__((always_inline))

static _inline_ void put_key(Buffer *out, Key key) {
    buffer_puts(out, key_names[key]);
    buffer_putc(out, '=');
}

static _inline_ void put_text(Buffer *out, Key key, const char *value) {
    if (!value)
        return;
    put_key(out, key);
    buffer_append(out, value, strlen(value) + 1);
}

static _inline_ void put_number(Buffer *out, Key key, uint64_t value) {
    if (key >= KEY_FIRST_OPTIONAL && value == 0)
        return;
    put_key(out, key);
    buffer_put_number(out, value, 0);
    buffer_putc(out, '\0');
}

void store_encode(const Job *job, const Arming *arming, Buffer *out) {
    put_text(out, KEY_VERSION, STORE_VERSION);
    put_text(out, KEY_NAME, job->name);
    put_text(out, KEY_PATH, job->source.path);
    put_text(out, KEY_FORMAT, format_to_string(job->source.format));
    put_text(out, KEY_DIALECT, dialect_to_string(job->source.dialect));
    put_text(out, KEY_USER, job->user);
    put_text(out, KEY_SCHEDULE, job->schedule_text);
    put_text(out, KEY_COMMAND, job->command);
    put_text(out, KEY_HOST_ZONE, arming->host_zone);
    put_number(out, KEY_LINE, job->line);
    put_number(out, KEY_OWNER, job->source.owner);
    put_number(out, KEY_PUBLIC, job->source.public);
    put_number(out, KEY_SEED, job->seed);
    put_number(out, KEY_QUIRKS, job->quirks);
    put_number(out, KEY_ARMED, (uint64_t)arming->since.realtime);
    put_number(out, KEY_ARMED_MONOTONIC, (uint64_t)arming->since.monotonic);
    put_number(out, KEY_RENEWAL, (uint64_t)arming->renewal);
    put_text(out, KEY_LABEL, job->label);
    put_text(out, KEY_SELINUX_LABEL, job->source.selinux_label);
    put_text(out, KEY_INPUT, job->input);
    put_number(out, KEY_AWAY, (uint64_t)arming->away_since);
    put_number(out, KEY_MADE, (uint64_t)arming->made);
    put_number(out, KEY_MADE_UNTIL, (uint64_t)arming->made_until);
    put_number(out, KEY_OWED, (uint64_t)arming->owed);
    put_text(out, KEY_DROP_INS_FROM, *arming->drop_ins_from ? arming->drop_ins_from : NULL);
    STRV_FOREACH(variable, job->variables)
        put_text(out, KEY_VARIABLE, *variable);
    STRV_FOREACH(setting, job->settings)
        put_text(out, KEY_SETTING, *setting);
}

static int split_entries(StoredJob *stored, const char **values) {
    size_t n_variables = 0, n_settings = 0;
    Key key = 0;

    if (stored->encoded.size == 0 || stored->encoded.data[stored->encoded.size - 1] != '\0')
        return -EBADMSG;

    /* The keys come in their order. */
    for (char *entry = stored->encoded.data, *end = entry + stored->encoded.size; entry < end;
         entry += strlen(entry) + 1) {
        const char *rest = NULL;

        while (key < N_KEYS && !((rest = startswith(entry, key_names[key])) && *rest == '='))
            key++;
        if (!rest || key == N_KEYS || (key >= KEY_VARIABLE && !strchr(rest + 1, '=')))
            return -EBADMSG;

        values[key] = rest + 1;
        if (key == KEY_VARIABLE)
            ARRAY_APPEND(stored->variables, n_variables, (char *)rest + 1);
        if (key == KEY_SETTING)
            ARRAY_APPEND(stored->settings, n_settings, (char *)rest + 1);
    }
    ARRAY_APPEND(stored->variables, n_variables, NULL);
    if (n_settings > 0)
        ARRAY_APPEND(stored->settings, n_settings, NULL);

    for (key = 0; key < KEY_FIRST_OPTIONAL; key++)
        if (!values[key])
            return -EBADMSG;
    return 0;
}

static bool is_instant(uint64_t usec) {
    return llabs((int64_t)usec / USEC_PER_SEC) < INSTANT_MAX;
}

int store_decode(Buffer *encoded, const Zone *host_zone, StoredJob **ret) {
    _cleanup_(stored_job_freep) StoredJob *stored = xcalloc(1, sizeof(StoredJob));
    const char *values[N_KEYS] = {};
    uint64_t numbers[N_KEYS] = {};
    Job *job = &stored->job;
    SyntaxError error;

    stored->encoded = TAKE_VALUE(*encoded, (Buffer){});
    int r = split_entries(stored, values);
    for (Key key = KEY_FIRST_NUMBER; r >= 0 && key < KEY_FIRST_OPTIONAL; key++)
        r = parse_unsigned(values[key], UINT64_MAX, &numbers[key]);
    for (Key key = KEY_AWAY; r >= 0 && key <= KEY_OWED; key++)
        r = values[key] ? parse_unsigned(values[key], INSTANT_MAX, &numbers[key]) : 0;
    if (r < 0 || !streq(values[KEY_VERSION], STORE_VERSION) || !job_name_is_valid(values[KEY_NAME]) ||
        !is_instant(numbers[KEY_ARMED]) || !is_instant(numbers[KEY_ARMED_MONOTONIC]))
        return -EBADMSG;

    *job = (Job){
        .source = {.path = values[KEY_PATH],
                   .owner = (uid_t)numbers[KEY_OWNER],
                   .public = numbers[KEY_PUBLIC],
                   .selinux_label = values[KEY_SELINUX_LABEL]},
        .line = (unsigned)numbers[KEY_LINE],
        .name = values[KEY_NAME],
        .label = values[KEY_LABEL],
        .user = values[KEY_USER],
        .schedule_text = values[KEY_SCHEDULE],
        .command = values[KEY_COMMAND],
        .input = values[KEY_INPUT],
        .variables = stored->variables,
        .settings = stored->settings,
        .seed = numbers[KEY_SEED],
        .quirks = (Quirk)numbers[KEY_QUIRKS],
    };
    stored->arming = (Arming){
        .since = {.realtime = (usec_t)numbers[KEY_ARMED], .monotonic = (usec_t)numbers[KEY_ARMED_MONOTONIC]},
        .renewal = (time_t)numbers[KEY_RENEWAL],
        .away_since = (time_t)numbers[KEY_AWAY],
        .made = (time_t)numbers[KEY_MADE],
        .made_until = (time_t)numbers[KEY_MADE_UNTIL],
        .owed = (time_t)numbers[KEY_OWED],
    };
    memcpy(stored->arming.host_zone, values[KEY_HOST_ZONE], strnlen(values[KEY_HOST_ZONE], HOST_ZONE_NAME_MAX - 1));
    if (values[KEY_DROP_INS_FROM] && job_name_is_valid(values[KEY_DROP_INS_FROM]))
        (void)snprintf(stored->arming.drop_ins_from, sizeof stored->arming.drop_ins_from, "%s",
                       values[KEY_DROP_INS_FROM]);

    STRV_FOREACH(variable, job->variables) {
        const Option *option = option_find(*variable);

        if (option)
            (void)option_apply(option, *variable, &job->options); /* reported when the crontab was read */
    }

    if (format_from_string(values[KEY_FORMAT], &job->source.format) < 0 ||
        dialect_from_string(values[KEY_DIALECT], &job->source.dialect) < 0 ||
        (job->source.format == FORMAT_ANACRON && !job->label) || job->options.zone_unknown ||
        job_resolve(job, host_zone, &error) < 0)
        return -EBADMSG;

    *ret = TAKE_PTR(stored);
    return 0;
}

const char *store_list_next(const char *start, const char *end) {
    for (const char *entry = start; (entry += strnlen(entry, (size_t)(end - entry)) + 1) < end;)
        if (*entry == 'v' && startswith(entry, "version="))
            return entry;
    return end;
}

int store_open(bool exclusive) {
    _cleanup_close_ int fd = open(JOB_STORE_DIR, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (fd < 0 || TEMP_FAILURE_RETRY(flock(fd, exclusive ? LOCK_EX : LOCK_SH)) < 0)
        return -errno;
    return TAKE_FD(fd);
}

int store_open_in_turn(bool exclusive) {
    /* Any directory would do that only root can open. */
    _cleanup_close_ int queue = open(RUNTIME_LEDGER_DIR, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (queue >= 0)
        (void)TEMP_FAILURE_RETRY(flock(queue, LOCK_EX));
    return store_open(exclusive);
}

int store_load(int store_fd, const char *name, const Zone *host_zone, StoredJob **ret) {
    _cleanup_(buffer_done) Buffer encoded = {};

    int r = read_file_at(store_fd, name, ENCODED_MAX, &encoded);
    if (r >= 0)
        r = store_decode(&encoded, host_zone, ret);
    if (r >= 0 && !streq((*ret)->job.name, name) && job_name_is_valid(name)) {
        Arming *arming = &(*ret)->arming;

        if (!*arming->drop_ins_from)
            (void)snprintf(arming->drop_ins_from, sizeof arming->drop_ins_from, "%s", (*ret)->job.name);
        (*ret)->job.name = (*ret)->file_name = xstrdup(name);
    }
    return r;
}

int store_load_all(int store_fd, const Zone *host_zone, StoredJob ***ret, size_t *ret_n) {
    return store_load_directory(store_fd, JOB_STORE_DIR, host_zone, ret, ret_n);
}

int store_load_directory(int fd, const char *path, const Zone *host_zone, StoredJob ***ret, size_t *ret_n) {
    _cleanup_(strv_freep) char **names = NULL;
    StoredJob **jobs = NULL;
    size_t n = 0;

    int r = list_directory(path, &names);
    if (r < 0)
        return r;

    STRV_FOREACH(name, names) {
        StoredJob *stored;

        r = store_load(fd, *name, host_zone, &stored);
        if (r >= 0)
            ARRAY_APPEND(jobs, n, stored);
        else if (r == -EBADMSG || r == -EFBIG || r == -ENOENT)
            log_warning_errno(r, "Cannot load the stored job %s", *name);
        else {
            /* Without it, its line would pass for a new job, and lose its ledger and its pause. */
            stored_jobs_free(jobs, n);
            return r;
        }
    }
    *ret = jobs;
    *ret_n = n;
    return 0;
}
