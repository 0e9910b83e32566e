/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/strv.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/json.h"
#include "cli/preview/subject.h"
#include "cli/terminal.h"
#include "systemd/export.h"

#define CONFLICTS_SHOWN 10
#define SETTINGS_SIZE_MAX (64U << 10)

static Subject subject;
static const char *arg_output, *arg_owner;
static bool arg_user, arg_force;

typedef struct Export {
    Target target;
    Pair *pairs;
    size_t n;
} Export;

static void export_done(Export *export) {
    target_done(&export->target);
    FOREACH_ARRAY(pair, export->pairs, export->n)
        pair_done(pair);
    free(export->pairs);
}

typedef struct UnitFile {
    char name[NAME_MAX + 1];
    const Buffer *text;
    mode_t mode;
} UnitFile;

/* Each pair's service comes first, so that no timer is ever without one. */
static UnitFile unit_file(const Export *export, size_t index) {
    const Pair *pair = &export->pairs[index / 2];
    bool timer = index % 2;
    UnitFile file = {.text = timer ? &pair->timer : &pair->service,
                     .mode = timer || pair->job->source.public ? 0644 : 0600};

    (void)snprintf(file.name, sizeof file.name, "%s.%s", export_name(pair->job), timer ? "timer" : "service");
    return file;
}

static int add_file(Host *host, const char *path) {
    struct stat st;

    int status = input_file(host, path, subject.format);
    if (status != EXIT_SUCCESS)
        return status;

    Crontab *crontab = host->crontabs[host->n_crontabs - 1];
    bool public = !streq(path, "-") && stat(path, &st) >= 0 && (st.st_mode & S_IROTH);
    FOREACH_ARRAY(job, crontab->jobs, crontab->n_jobs) {
        job->source.public = public;
        if (arg_owner && job->source.format == FORMAT_USER)
            job->user = arg_owner;
    }
    return EXIT_SUCCESS;
}

static bool names_locale(const Host *host) {
    static const char *const files[] = {"/etc/default/locale", "/etc/environment"};
    _cleanup_(buffer_done) Buffer text = {};

    FOREACH_ARRAY(file, files, ELEMENTSOF(files)) {
        _cleanup_free_ char *path = path_below(host->root, *file);

        buffer_putc(&text, '\n');
        (void)read_file_at(AT_FDCWD, path, SETTINGS_SIZE_MAX, &text);
    }
    return strstr(text.data, "\nLANG=");
}

static int make_pairs(Export *export) {
    const Host *host = export->target.host;
    int status = EXIT_SUCCESS;

    export->pairs = xcalloc(host->n_jobs, sizeof(Pair));
    FOREACH_ARRAY(job, host->jobs, host->n_jobs) {
        Pair *pair = &export->pairs[export->n];
        _cleanup_(unit_entries_done) UnitEntries service = {}, timer = {};

        int r = unit_entries_of_job(&service, *job, export->target.drop_ins, "service");
        if (r >= 0)
            r = unit_entries_of_job(&timer, *job, export->target.drop_ins, "timer");
        if (r < 0) {
            status = command_errno(r, "%s is not exported, since a drop-in cannot be read", (*job)->name);
            continue;
        }
        if (!export_service(&export->target, *job, &service, pair)) {
            log_error("%s:%u: systemd takes no user of that name, so the job is not exported.", (*job)->source.path,
                      (*job)->line);
            status = EXIT_PROBLEMS;
            continue;
        }
        export_timer(&export->target, *job, pair);
        export_timer_drop_ins(&timer, pair);
        export->pairs[export->n++].job = *job;
    }
    return status;
}

static int open_with_parents(const char *path) {
    _cleanup_free_ char *copy = xstrdup(path);

    for (char *slash = copy; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        (void)mkdir(copy, 0755);
    }
    return open_directory(path, 0755);
}

typedef enum Presence {
    PRESENCE_NONE,
    PRESENCE_SAME,
    PRESENCE_OTHER,
} Presence;

static Presence presence_of(int directory, const UnitFile *file) {
    _cleanup_(buffer_done) Buffer old = {};
    struct stat st;

    if (fstatat(directory, file->name, &st, AT_SYMLINK_NOFOLLOW) < 0)
        return PRESENCE_NONE;
    if (S_ISREG(st.st_mode) && read_file_at(directory, file->name, file->text->size, &old) >= 0 &&
        old.size == file->text->size && memcmp(old.data, file->text->data, old.size) == 0)
        return PRESENCE_SAME;
    return PRESENCE_OTHER;
}

static int create_file(int directory, const UnitFile *file) {
    _cleanup_close_ int fd = openat(directory, file->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, file->mode);
    if (fd < 0)
        return -errno;

    int r = write_all(fd, file->text->data, file->text->size);
    if (r < 0)
        (void)unlinkat(directory, file->name, 0);
    return r;
}

/* All is looked at first, so that a refusal leaves no mix of old and new. */
static int write_pairs(Export *export) {
    _cleanup_free_ Presence *presences = xcalloc(export->n * 2, sizeof(Presence));
    size_t n_conflicts = 0;

    _cleanup_close_ int directory = open_with_parents(arg_output);
    if (directory < 0)
        return log_errno(directory, "Cannot open %s", arg_output);

    for (size_t i = 0; i < export->n * 2; i++) {
        UnitFile file = unit_file(export, i);

        presences[i] = presence_of(directory, &file);
        if (presences[i] == PRESENCE_OTHER && !arg_force && n_conflicts++ < CONFLICTS_SHOWN)
            log_error("%s/%s exists, and differs.", arg_output, file.name);
    }
    if (n_conflicts > 0)
        return log_failure(EEXIST, "Nothing was written. Give --force to replace %zu file%s.", n_conflicts,
                           plural(n_conflicts));

    for (size_t i = 0; i < export->n * 2; i++) {
        UnitFile file = unit_file(export, i);
        int r = 0;

        if (presences[i] == PRESENCE_NONE)
            r = create_file(directory, &file);
        else if (presences[i] == PRESENCE_OTHER)
            r = replace_file_at(directory, file.name, file.text, file.mode, /* durable= */ false);
        if (r < 0)
            return log_errno(r, "Cannot write %s/%s", arg_output, file.name);
    }
    return 0;
}

static void print_json(const Export *export) {
    Stream stream = {};

    for (size_t i = 0; i < export->n; i++) {
        json_t *object = json_job(export->pairs[i].job), *losses = json_array();

        STRV_FOREACH(loss, export->pairs[i].losses)
            json_add(losses, json_text(*loss));
        json_set(object, "service", json_text(unit_file(export, i * 2).name));
        json_set(object, "timer", json_text(unit_file(export, i * 2 + 1).name));
        json_set(object, "losses", losses);
        stream_add(&stream, object);
    }
    stream_end(&stream);
}

static void print_text(const Export *export) {
    _cleanup_free_ char *directory = text_printable(arg_output);
    const char *systemctl = arg_user ? "systemctl --user" : "systemctl";

    pager_open();
    for (size_t i = 0; i < export->n; i++) {
        const Job *job = export->pairs[i].job;
        _cleanup_free_ char *path = text_printable(job->source.path);

        printf("%s%s%s.{timer,service}, from %s:%u\n", ansi(ANSI_BOLD), export_name(job), ansi(ANSI_NORMAL), path,
               job->line);
        STRV_FOREACH(loss, export->pairs[i].losses)
            printf("  - %s\n", *loss);
    }

    printf("\n%zu pair%s in %s. To switch over:\n"
           "  1. Put the files into %s, and run: %s daemon-reload\n"
           "  2. Take the lines out of the crontab, or both will run.\n"
           "  3. For each timer, run: %s enable --now NAME.timer\n",
           export->n, plural(export->n), directory, arg_user ? "~/.config/systemd/user" : "/etc/systemd/system",
           systemctl, systemctl);
    if (arg_user)
        (void)puts("  4. So that they run while you are logged out: loginctl enable-linger");
}

static int export_run(int n_operands, char **operands) {
    _cleanup_(host_freep) Host *host = NULL;

    if (isempty(arg_output))
        return usage_error("Give a directory for the units with -o DIR.");

    int status = subject_host(&subject, &host);
    for (int i = 0; i < n_operands && status == EXIT_SUCCESS; i++)
        status = add_file(host, operands[i]);
    if (status != EXIT_SUCCESS)
        return status;

    _cleanup_(drop_ins_freep) DropIns *drop_ins = drop_ins_load(host->root);
    _cleanup_(export_done) Export export = {
        .target = {.host = host,
                   .drop_ins = drop_ins,
                   .user_manager = arg_user,
                   .has_locale = names_locale(host),
                   .owner_given = arg_owner},
    };
    status = input_report_errors(host);
    if (make_pairs(&export) != EXIT_SUCCESS)
        status = EXIT_PROBLEMS;
    if (export.n > 0 && write_pairs(&export) < 0)
        return EXIT_PROBLEMS;

    if (common.json)
        print_json(&export);
    else if (export.n > 0)
        print_text(&export);
    else
        log_info("There are no jobs.");
    return status;
}

const Command export_command = {
    .name = "export",
    .operands = "FILE... -o DIR",
    .summary = "Write timer and service pairs that need only systemd",
    .flags =
        (const Flag[]){
            {"output", 'o', "DIR", "Write the units into DIR", .value = &arg_output},
            {"user", 0, NULL, "Write units for a user's own systemd", .set = &arg_user},
            {"owner", 0, "USER", "Run the jobs of a user crontab as USER", .value = &arg_owner},
            {"force", 0, NULL, "Replace files that exist and differ", .set = &arg_force},
            FORMAT_FLAG(subject.format),
            ZONE_FLAG(subject.zone),
            FROM_FLAG(subject.from),
            {},
        },
    .min_operands = 1,
    .max_operands = -1,
    .reads = true,
    .run = export_run,
};
