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

        if (*p != '#')
            buffer_printf(&words, "%.*s ", (int)length, p);
        p += length;
    }
    return buffer_take(&words);
}

bool pam_own_file_is_edited(const PamRules *rules) {
    _cleanup_free_ char *path = path_of(rules, PAM_OWN_FILE), *own = read_words(path);
    _cleanup_free_ char *stock = read_words(rules->stock ?: PAM_STOCK_PATH);

    return exists(rules, PAM_OWN_FILE) && !(own && streq_ptr(own, stock));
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

typedef struct Copier {
    const PamRules *rules;
    int directory;
    bool without_login;
} Copier;

static int copy_file(const Copier *copier, const char *file, const char *name, unsigned depth);

// NOLINTNEXTLINE(misc-no-recursion): no deeper than INCLUDE_DEPTH_MAX.
static int copy_line(const Copier *copier, const char *line, unsigned depth, Buffer *out) {
    static const char login_module[] = "pam_systemd.so";
    size_t length;
    const char *included = pam_included_file(line, &length), *login = strstr(line, login_module);
    _cleanup_free_ char *file = included ? xstrndup(included, length) : NULL;

    if (file && depth < INCLUDE_DEPTH_MAX && exists(copier->rules, file)) {
        _cleanup_free_ char *name = text_join("+", file, NULL);

        for (char *slash; (slash = strchr(name, '/'));)
            *slash = '+';
        buffer_printf(out, "%.*s%s/%s%s", (int)(included - line), line, copier->rules->copies, name, included + length);
        return copy_file(copier, file, name, depth + 1);
    }

    /* It would take the job out of its unit. The line stays, since others may jump over it. */
    if (login && copier->without_login)
        buffer_printf(out, "%.*spam_permit.so%s", (int)(login - line), line, login + strlen(login_module));
    else
        buffer_puts(out, line);
    return 0;
}

// NOLINTNEXTLINE(misc-no-recursion): likewise.
static int copy_file(const Copier *copier, const char *file, const char *name, unsigned depth) {
    _cleanup_(buffer_done) Buffer text = {}, copy = {}, present = {};
    _cleanup_free_ char *path = path_of(copier->rules, file);

    int r = read_file_at(AT_FDCWD, path, RULES_SIZE_MAX, &text);
    for (char *rest = text.data, *line; r >= 0 && (line = strsep(&rest, "\n"));) {
        r = copy_line(copier, line, depth, &copy);
        buffer_putc(&copy, '\n');
    }
    if (r < 0)
        return r;

    if (read_file_at(copier->directory, name, RULES_SIZE_MAX, &present) >= 0 && streq_ptr(present.data, copy.data))
        return 0;
    return replace_file_at(copier->directory, name, &copy, 0600, /* durable= */ false);
}

int pam_copy_rules(const PamRules *rules, const char *file) {
    _cleanup_close_ int directory = open_directory(rules->copies, 0700);
    Copier copier = {rules, directory, .without_login = !streq(file, PAM_OWN_FILE)};

    if (directory < 0)
        return directory;

    /* PAM turns to this one for each kind of rule that a file lacks. */
    int r = 0;
    if (exists(rules, "other"))
        r = copy_file(&copier, "other", "other", 0);
    else
        (void)unlinkat(directory, "other", 0);
    return r < 0 ? r : copy_file(&copier, file, rules->service, 0);
}
