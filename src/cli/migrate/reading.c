/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <fcntl.h>
#include <regex.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/strv.h"
#include "base/text.h"
#include "cli/migrate/reading.h"
#include "cli/migrate/settings.h"
#include "crontab/trust.h"

#define DEBIAN_COMMAND_MAX 998
#define UTF8_BOM "\xef\xbb\xbf"

static const Scheduler systemd_cron = {
    .name = "systemd-cron",
    .fixed = {SKIPPED_LOST, REPEATED_ONCE},
    .interval = {SKIPPED_LOST, REPEATED_ONCE},
    .days = DAYS_BOTH,
    .refuses = QUIRK_IGNORED_TEXT | QUIRK_BACKWARD_RANGE | QUIRK_LEADING_DASH | QUIRK_BEFORE_LAST_DAY |
               QUIRK_NEAREST_WEEKDAY | QUIRK_BOTH_DAYS,
    .unpredictable = QUIRK_RANDOM,
    .draws_random_delay = true,
};

static const struct {
    Quirk quirk;
    const char *form;
} quirk_forms[] = {
    {QUIRK_LONG_NAME, "a name of more than three letters"},
    {QUIRK_NICKNAME_CASE, "a nickname with capitals"},
    {QUIRK_OTHER_NICKNAME, "a nickname that it does not know"},
    {QUIRK_ODD_BLANK, "a no-break space"},
    {QUIRK_NEAREST_WEEKDAY, "a W in the day of month"},
    {QUIRK_LAST_DAY | QUIRK_BEFORE_LAST_DAY, "an L in a day field"},
    {QUIRK_BOTH_DAYS, "a + before the day of week"},
    {QUIRK_LEADING_DASH, "a leading -"},
    {QUIRK_IGNORED_TEXT, "stray text in a time field"},
    {QUIRK_BACKWARD_RANGE, "a backward range"},
};

static bool matches(const char *pattern, const char *text) {
    regex_t regex;

    if (regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        out_of_memory();
    bool found = regexec(&regex, text, 0, NULL, 0) == 0;
    regfree(&regex);
    return found;
}

static bool timer_exists(const char *root, const char *name) {
    static const char *const prefixes[] = {"/etc", "/run", "/usr/lib", "/lib"};

    FOREACH_ARRAY(prefix, prefixes, ELEMENTSOF(prefixes)) {
        _cleanup_free_ char *path = xasprintf("%s%s/systemd/system/%s.timer", root ?: "", *prefix, name);

        if (access(path, F_OK) >= 0)
            return true;
    }
    return false;
}

static const char *name_refusal(const OldHost *old, const char *name, Format format) {
    static const char for_name[] = "it does not take the file's name";

    if (old->cron->kind == CRON_SYSTEMD) {
        if (format == FORMAT_USER)
            return strchr(name, '.') ? for_name : NULL;
        if (streq(name, "0anacron") || strchr(name, '~') || strstr(name, ".dpkg-") || strstr(name, ".rpm"))
            return for_name;
        return timer_exists(old->host->root, name) ? "there is a timer of the same name" : NULL;
    }
    if (old->lsb_names && format == FORMAT_SYSTEM)
        return matches("^(_?([a-z0-9_.]+-)+[a-z0-9]+|[a-z0-9][a-z0-9-]*)$", name) && !matches("dpkg-(old|dist)$", name)
                   ? NULL
                   : "with -l, it does not take the file's name";
    return trust_name(name, format, old->cron->dialect).cause ? for_name : NULL;
}

/* A tree without a list of users is taken to have them all. */
static bool user_exists(const OldHost *old, const char *name) {
    return users_status(old->users, old->host->root, name) != USER_MISSING;
}

/* Debian's cron reads "5~10" as 5, and has nothing to read in "~10". */
static bool has_bare_tilde(const char *schedule) {
    for (const char *tilde = schedule; (tilde = strchr(tilde, '~')); tilde++)
        if (tilde == schedule || strchr(BLANKS ",", tilde[-1]))
            return true;
    return false;
}

/* What makes the line a syntax error to the old cron, or NULL. */
static const char *malformed_part(const OldHost *old, const Job *job) {
    CronKind kind = old->cron->kind;

    FOREACH_ARRAY(entry, quirk_forms, ELEMENTSOF(quirk_forms))
        if (job->quirks & old->scheduler->refuses & entry->quirk)
            return entry->form;

    if (kind == CRON_SYSTEMD)
        return job->schedule.period > 0 ? "a nickname that it does not know" : NULL;
    if (job->quirks & QUIRK_BOM)
        return "a byte order mark";
    if (job->quirks & QUIRK_NO_FINAL_NEWLINE)
        return "no newline at its end";
    if (kind == CRON_CRONIE)
        return (job->quirks & QUIRK_LEADING_DASH) && job->source.format == FORMAT_USER && !streq(job->user, "root")
                   ? "a leading -, which only root may use"
                   : NULL;

    if (has_bare_tilde(job->schedule_text))
        return "a random range";
    if (strlen(job->text + job->command_offset) > DEBIAN_COMMAND_MAX)
        return "a command of more than 998 bytes";
    return job->source.format == FORMAT_SYSTEM && !user_exists(old, job->user) ? "an unknown user" : NULL;
}

char *old_job_refusal(const OldHost *old, const Job *job) {
    const char *name = old->cron->name, *part = malformed_part(old, job);

    if (part)
        return xasprintf("%s refuses this line, which has %s.", name, part);
    if ((job->quirks & QUIRK_MAIL_FLAG) && old->cron->kind != CRON_CRONIE)
        return xasprintf("%s takes -n as part of the command, which then fails.", name);

    ForeignJob foreign = foreign_job_from(old->scheduler, job, old->host->zone);
    return foreign.reading == READING_NEVER ? xasprintf("%s %s.", name, foreign.remark) : NULL;
}

static bool is_assignment(const char *line, size_t length, const OldHost *old) {
    ParseContext context = host_parse_context(old->host, "", FORMAT_USER, /* user= */ NULL);
    _cleanup_(crontab_freep) Crontab *crontab = crontab_parse(line, length, &context);

    return crontab->variables;
}

bool error_is_syntax(const Diagnostic *error, const OldHost *old) {
    if (error->severity != SEVERITY_ERROR || !error->text || error->field == FIELD_NONE)
        return false;
    if (error->field == FIELD_VARIABLE)
        return !is_assignment(error->text, strlen(error->text), old);
    if (error->field >= N_FIELDS)
        return true;

    const char *word = error->text;
    for (Field field = 0; field < N_FIELDS; field++) {
        SyntaxError unused;
        FieldValue value;

        word = skip_blanks(word);
        if (!*word || field_parse(field, word, 0, old->cron->dialect, /* seed= */ 0, &value, &unused) < 0 ||
            (value.quirks & old->scheduler->refuses))
            return true;
        word = skip_word(word);
    }
    return false;
}

/* Lines that are neither job nor error to us. */
static char *find_bad_bytes(const OldHost *old, const char *text) {
    for (unsigned number = 1; *text; number++) {
        size_t length = strcspn(text, "\n");
        const char *start = skip_blanks(text);

        if (startswith(text, UTF8_BOM) && !is_assignment(text, length, old))
            return xasprintf("line %u has a byte order mark", number);
        if (*start == '\r')
            return xasprintf("line %u holds only a carriage return", number);
        if (!text[length])
            return *start && *start != '#' ? xasprintf("line %u has no newline at its end", number) : NULL;
        text += length + 1;
    }
    return NULL;
}

/* Debian's cron takes an empty command, but reads a user name up to the next blank, past the end of the line. */
static bool ends_with_user(const Diagnostic *diagnostic) {
    return streq_ptr(diagnostic->id, "no-command") && !endswith(diagnostic->text, " ") &&
           !endswith(diagnostic->text, "\t");
}

/* Debian's cron drops a whole file for one such line. */
static char *find_bad_line(const OldHost *old, const Crontab *crontab) {
    FOREACH_ARRAY(error, crontab->diagnostics, crontab->n_diagnostics)
        if (error_is_syntax(error, old) || (crontab->source.format == FORMAT_SYSTEM && ends_with_user(error)))
            return xasprintf("line %u is bad: %s", error->line, error->cause);

    FOREACH_ARRAY(job, crontab->jobs, crontab->n_jobs) {
        const char *part = malformed_part(old, job);

        if (part)
            return xasprintf("line %u has %s", job->line, part);
    }
    return find_bad_bytes(old, crontab->text ?: "");
}

/* Returns why the file is ignored, or NULL. A file that we cannot read stays without a crontab. */
static char *read_file(const OldHost *old, const char *path, Format format, OldFile *file) {
    const Host *host = old->host;
    ParseContext context = host_parse_context(host, path, format, format == FORMAT_USER ? path_filename(path) : NULL);
    _cleanup_free_ char *full = path_below(host->root, path);
    struct stat top, entry, target;

    context.source.dialect = old->cron->dialect;
    if (stat(host->root ?: "/", &top) < 0 || lstat(full, &entry) < 0 || stat(full, &target) < 0 ||
        !S_ISREG(target.st_mode))
        return NULL;
    if (old->cron->kind != CRON_SYSTEMD && trust_file(&entry, &target, &context.source, top.st_uid).cause)
        return xstrdup("it does not take the file's owner, mode or links");

    _cleanup_close_ int fd = open(full, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (fd < 0 || crontab_parse_fd(fd, &context, &file->crontab) < 0)
        return NULL;
    if (file->crontab->quirks & QUIRK_UTF16)
        return xstrdup("it is in UTF-16");
    return old->cron->kind == CRON_DEBIAN ? find_bad_line(old, file->crontab) : NULL;
}

static void add_file(OldHost *old, const char *path, Format format, const char *refusal) {
    OldFile *file = xcalloc(1, sizeof(OldFile));

    file->ignored = refusal ? xstrdup(refusal) : read_file(old, path, format, file);
    ARRAY_APPEND(old->files, old->n_files, file);
    *map_slot(&old->files_by_path, path) = file;
}

static void add_directory(OldHost *old, const char *directory, Format format) {
    _cleanup_free_ char *full = path_below(old->host->root, directory);
    _cleanup_(strv_freep) char **names = NULL;

    /* Loading the host has reported any failure. */
    (void)list_directory(full, &names);
    STRV_FOREACH(name, names) {
        _cleanup_free_ char *path = xasprintf("%s/%s", directory, *name);

        add_file(old, path, format, name_refusal(old, *name, format));
    }
}

OldHost old_host_load(const Cron *cron, const Host *host) {
    OldHost old = {
        .cron = cron,
        .host = host,
        .scheduler = cron->kind == CRON_SYSTEMD ? &systemd_cron : scheduler_of_dialect(cron->dialect),
        .lsb_names = settings_use_lsb_names(host->root, cron),
        .users = xcalloc(1, sizeof(Users)),
    };
    add_file(&old, SYSTEM_CRONTAB, FORMAT_SYSTEM, /* refusal= */ NULL);
    add_directory(&old, SYSTEM_CRONTAB_DIR, FORMAT_SYSTEM);
    add_directory(&old, dialect_spool_directory(host->dialect), FORMAT_USER);
    return old;
}

void old_host_done(OldHost *old) {
    FOREACH_ARRAY(file, old->files, old->n_files) {
        crontab_free((*file)->crontab);
        free((*file)->ignored);
        free(*file);
    }
    free(old->files);
    map_done(&old->files_by_path);
    users_done(old->users);
    free(old->users);
}
