/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/exit-status.h"
#include "base/fs.h"
#include "base/strv.h"
#include "base/text.h"
#include "cli/input.h"
#include "cli/terminal.h"
#include "crontab/guess.h"
#include "crontab/limits.h"

static char *resolve(const char *path) {
    char *real = realpath(path, NULL);

    if (!real)
        exit_if_host_failed(errno, path);
    return real;
}

/* The path under which the host would load the file, so that names and random minutes come out the same. */
static char *host_path(const Host *host, const char *path) {
    _cleanup_free_ char *directory = xstrndup(path, (size_t)(path_filename(path) - path));
    _cleanup_free_ char *real = resolve(*directory ? directory : ".");
    _cleanup_free_ char *root = host->root ? resolve(host->root) : NULL;
    const char *inside = real ? startswith(real, root ?: "") : NULL;

    if (!inside ||
        !(word_in(inside, "/etc " SYSTEM_CRONTAB_DIR) || streq(inside, dialect_spool_directory(host->dialect))))
        return xstrdup(path);
    return xasprintf("%s/%s", inside, path_filename(path));
}

int input_file(Host *host, const char *path, const char *format_name) {
    _cleanup_(buffer_done) Buffer content = {};
    bool piped = streq(path, "-");
    Format format;

    if (format_name && format_from_string(format_name, &format) < 0)
        return usage_error("--format takes user, system or anacron, not \"%s\".", format_name);

    /* One byte past the limit is enough for the parser to refuse it. */
    _cleanup_close_ int fd = piped ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    int r = fd < 0 ? -errno : read_all(fd, CRONTAB_SIZE_MAX + READ_CHUNK, &content);
    if (r < 0 && r != -EFBIG)
        return command_errno(r, "Cannot read %s", path);

    _cleanup_free_ char *known_as = piped ? xstrdup("stdin") : host_path(host, path);
    bool in_spool = startswith(known_as, dialect_spool_directory(host->dialect));
    ParseContext context = host_parse_context(host, known_as, FORMAT_USER, /* user= */ NULL);

    context.source.format = format_name ? format : guess_format(content.data, content.size, &context);
    if (context.source.format == FORMAT_USER)
        context.user = in_spool ? path_filename(path) : caller_name();

    /* As it would be once installed, which decides the settings that it may hold. */
    struct stat st;
    context.source.public =
        context.source.format != FORMAT_USER && (piped || (fstat(fd, &st) >= 0 && (st.st_mode & S_IROTH)));

    bool installed = in_spool || startswith(known_as, SYSTEM_CRONTAB_DIR "/") || streq(known_as, ANACRONTAB);
    _cleanup_(strv_freep) char **inherited = installed ? host_inherited_variables(host) : NULL;
    context.inherited = inherited;
    host_add(host, crontab_parse(content.data, content.size, &context));
    return EXIT_SUCCESS;
}

int input_expression(Host *host, const char *text) {
    _cleanup_(buffer_done) Buffer table = {};
    ParseContext context = host_parse_context(host, "schedule", FORMAT_USER, "root");

    text = skip_separators(text);
    if (!*text || *text == '#' || strchr(text, '\n'))
        return usage_error("Give a schedule such as \"30 2 * * *\" or @daily, on one line.");
    if (startswith(text, "CRON_TZ=")) {
        buffer_printf(&table, "%.*s\n", (int)(skip_word(text) - text), text);
        text = skip_separators(skip_word(text));
    }

    buffer_puts(&table, text);
    context.command_optional = true;
    host_add(host, crontab_parse(table.data, table.size, &context));
    if (input_report_errors(host) != EXIT_SUCCESS)
        return EXIT_PROBLEMS;
    return host->n_jobs > 0 ? EXIT_SUCCESS : usage_error("\"%s\" is not a schedule.", text);
}

int input_report_errors(const Host *host) {
    int status = EXIT_SUCCESS;

    FOREACH_ARRAY(crontab, host->crontabs, host->n_crontabs)
        FOREACH_ARRAY(diagnostic, (*crontab)->diagnostics, (*crontab)->n_diagnostics)
            if (diagnostic->severity == SEVERITY_ERROR) {
                diagnostic_print(diagnostic, terminal_has_colour() && isatty(STDERR_FILENO), stderr);
                status = EXIT_PROBLEMS;
            }
    return status;
}

int input_count(const char *flag, const char *text, uint64_t max, uint64_t *ret) {
    if (parse_unsigned(text, max, ret) < 0 || *ret == 0)
        return usage_error("%s takes a number from 1 to %" PRIu64 ", not \"%s\".", flag, max, text);
    return EXIT_SUCCESS;
}
