/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/pam-files.h"
#include "base/text.h"

#define RULES_SIZE_MAX (1U << 20)
/* Ends a circle of includes, which is then left for PAM to refuse. */
#define INCLUDE_DEPTH_MAX 8
#define SPACES BLANKS "\r\n"

static char *path_of(const PamRules *rules, const char *file) {
    return *file == '/' ? xstrdup(file) : text_join(rules->directory, "/", file, NULL);
}

static bool exists(const PamRules *rules, const char *file) {
    _cleanup_free_ char *path = path_of(rules, file);

    /* What cannot be looked at may hold rules. */
    return access(path, F_OK) >= 0 || errno != ENOENT;
}

const char *pam_crons_file(const PamRules *rules) {
    /* The second is Debian's name for cronie's. */
    return exists(rules, rules->service) ? rules->service : exists(rules, "cronie") ? "cronie" : NULL;
}

/* NULL if it cannot be read. */
static char *read_words(const char *path) {
    _cleanup_(buffer_done) Buffer text = {}, words = {};

    if (read_file_at(AT_FDCWD, path, RULES_SIZE_MAX, &text) < 0)
        return NULL;
    for (const char *p = text.data; *(p += strspn(p, SPACES));) {
        size_t length = strcspn(p, *p == '#' ? "\n" : SPACES "#");

        if (*p != '#') {
            buffer_append(&words, p, length);
            buffer_putc(&words, ' ');
        }
        p += length;
    }
    return buffer_take(&words);
}

bool pam_own_file_is_edited(const PamRules *rules) {
    _cleanup_free_ char *path = path_of(rules, PAM_OWN_FILE), *own = read_words(path);
    _cleanup_free_ char *stock = read_words(rules->stock ?: PAM_STOCK_PATH);

    return own ? !streq_ptr(own, stock) : exists(rules, PAM_OWN_FILE);
}

static const char *next_word(const char *p) {
    return skip_blanks(p + strcspn(p, SPACES "#"));
}

static bool starts_with_word(const char *p, const char *word) {
    size_t length = strlen(word);

    return strncasecmp(p, word, length) == 0 && strspn(p + length, BLANKS) > 0;
}

const char *pam_included_file(const char *line, size_t *ret_length) {
    const char *first = skip_blanks(line), *second = next_word(first), *file = NULL;

    if (starts_with_word(first, "@include"))
        file = second;
    else if (starts_with_word(second, "include") || starts_with_word(second, "substack"))
        file = next_word(second);

    *ret_length = file ? strcspn(file, SPACES "#") : 0;
    return *ret_length > 0 ? file : NULL;
}

/* The kinds of rule that a job needs. A set of them has a bit for each. */
static const char *const kinds[] = {"auth", "account", "session"};
#define ALL_KINDS (BIT(ELEMENTSOF(kinds)) - 1)

static unsigned kinds_of_line(const char *line) {
    const char *first = skip_blanks(line);

    for (size_t i = 0; i < ELEMENTSOF(kinds); i++)
        if (starts_with_word(first + (*first == '-'), kinds[i]))
            return BIT(i);
    return starts_with_word(first, "@include") ? ALL_KINDS : 0;
}

typedef struct Copier {
    const PamRules *rules;
    int directory;
    bool without_login;
    unsigned kinds_found;
} Copier;

/* One file in a chain of includes. */
typedef struct Inclusion {
    unsigned depth;
    unsigned kinds; /* that PAM takes from it */
} Inclusion;

static int put_copy(const Copier *copier, const char *name, const Buffer *copy) {
    _cleanup_(buffer_done) Buffer present = {};

    if (read_file_at(copier->directory, name, RULES_SIZE_MAX, &present) >= 0 && streq(present.data, copy->data ?: ""))
        return 0;
    return replace_file_at(copier->directory, name, copy, 0600, /* durable= */ false);
}

static int copy_text(Copier *copier, const char *file, Inclusion inclusion, Buffer *out);

// NOLINTNEXTLINE(misc-no-recursion): no deeper than INCLUDE_DEPTH_MAX.
static int copy_file(Copier *copier, const char *file, const char *name, Inclusion inclusion) {
    _cleanup_(buffer_done) Buffer copy = {};

    return copy_text(copier, file, inclusion, &copy) ?: put_copy(copier, name, &copy);
}

// NOLINTNEXTLINE(misc-no-recursion): likewise.
static int copy_line(Copier *copier, const char *line, Inclusion inclusion, Buffer *out) {
    static const char login_module[] = "pam_systemd.so";
    size_t length;
    const char *included = pam_included_file(line, &length), *login = strstr(line, login_module);
    _cleanup_free_ char *file = included ? xstrndup(included, length) : NULL;

    inclusion.kinds &= kinds_of_line(line);
    if (file && inclusion.depth++ < INCLUDE_DEPTH_MAX && exists(copier->rules, file)) {
        /* It stands for the file's whole text, and so needs no copy of its own. */
        if (starts_with_word(skip_blanks(line), "@include"))
            return copy_text(copier, file, inclusion, out);

        _cleanup_free_ char *name = text_join("+", file, NULL);
        for (char *slash; (slash = strchr(name, '/'));)
            *slash = '+';
        buffer_printf(out, "%.*s%s/%s%s", (int)(included - line), line, copier->rules->copies, name, included + length);
        return copy_file(copier, file, name, inclusion);
    }
    if (!file)
        copier->kinds_found |= inclusion.kinds;

    /* It would take the job out of its unit. The line stays, since others may jump over it. */
    if (login && copier->without_login)
        buffer_printf(out, "%.*spam_permit.so%s", (int)(login - line), line, login + strlen(login_module));
    else
        buffer_puts(out, line);
    return 0;
}

// NOLINTNEXTLINE(misc-no-recursion): likewise.
static int copy_text(Copier *copier, const char *file, Inclusion inclusion, Buffer *out) {
    _cleanup_(buffer_done) Buffer text = {};
    _cleanup_free_ char *path = path_of(copier->rules, file);

    int r = read_file_at(AT_FDCWD, path, RULES_SIZE_MAX, &text);
    for (char *rest = text.data, *line; r >= 0 && (line = strsep(&rest, "\n"));) {
        /* These files are mostly comments, and each run has PAM read them. */
        if (*line == '#')
            buffer_putc(out, '#');
        else
            r = copy_line(copier, line, inclusion, out);
        buffer_putc(out, '\n');
    }
    return r;
}

int pam_copy_rules(const PamRules *rules, const char *file) {
    _cleanup_close_ int directory = open_directory(rules->copies, 0700);
    Copier copier = {rules, directory, .without_login = !streq(file, PAM_OWN_FILE)};
    const Inclusion top = {.kinds = ALL_KINDS};

    int r = directory < 0 ? directory : copy_file(&copier, file, rules->service, top);
    if (r < 0)
        return r;

    /* PAM turns to "other" for each kind of rule that a file lacks. It loads all its modules even if there is none. */
    return copier.kinds_found != ALL_KINDS && exists(rules, "other") ? copy_file(&copier, "other", "other", top)
                                                                     : put_copy(&copier, "other", &(Buffer){});
}
