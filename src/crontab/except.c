/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <pwd.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/date-line.h"
#include "crontab/except.h"

/* A mount that hangs must not hold up the job, or `status`, for longer. */
#define READ_TIMEOUT (5 * USEC_PER_SEC)
/* A file may list every date. */
#define SEARCH_SPAN (SEC_PER_DAY * 366 * 40)
#define N_DAYS ((LISTED_YEAR_MAX + 1 - LISTED_YEAR_MIN) * 366)
#define YEARLY_INDEX(date) ((date).month * 32 + (date).day)
#define N_YEARLY (13 * 32)

struct Except {
    char *trouble;
    bool yearly[N_YEARLY];
    bool days[N_DAYS]; /* since 1970 */
};

void except_free(Except *except) {
    if (except)
        free(except->trouble);
    free(except);
}

const char *except_file(const Job *job) {
    const char *value = env_get(job->variables, "CRON_EXCEPT");

    return value && except_value_fits(value) && schedule_has_slots(&job->schedule) ? value : NULL;
}

static void add_range(Except *except, DateRange range) {
    if (range.first.year != 0) {
        int64_t first = days_from_date(range.first.year, range.first.month, range.first.day),
                last = days_from_date(range.last.year, range.last.month, range.last.day);

        memset(except->days + first, true, (size_t)(last - first + 1));
        return;
    }

    /* Such a range may run over the new year. */
    for (int i = YEARLY_INDEX(range.first); i != YEARLY_INDEX(range.last); i = (i + 1) % N_YEARLY)
        except->yearly[i] = true;
    except->yearly[YEARLY_INDEX(range.last)] = true;
}

static bool add_line(Except *except, const char *line) {
    for (DateRange range; *line; add_range(except, range))
        if (!(line = date_line_read(line, &range)))
            return false;
    return true;
}

/* Dates are in ASCII, so of UTF-16 the bytes that are not 0 will do. */
static char *plain_text(const char *data, size_t size) {
    bool utf16 = size >= 2 && (memcmp(data, "\xff\xfe", 2) == 0 || memcmp(data, "\xfe\xff", 2) == 0);
    Buffer text = {};

    for (size_t i = utf16 ? 2 : size >= 3 && memcmp(data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0; i < size; i++)
        if (data[i] || !utf16)
            buffer_putc(&text, data[i] ?: '?');
    return buffer_take(&text);
}

Except *except_parse(const char *data, size_t size) {
    _cleanup_free_ char *text = plain_text(data, size);
    Except *except = xcalloc(1, sizeof(Except));
    unsigned first_bad = 0, n_bad = 0;
    char *rest = text;

    for (unsigned number = 1; *rest; number++) {
        size_t length = strcspn(rest, "\r\n");
        _cleanup_free_ char *copy = xstrndup(rest, length);
        const char *line = skip_separators(copy);

        rest += length + (startswith(rest + length, "\r\n") ? 2 : rest[length] != '\0');
        bool heading = number == 1 && strncasecmp(line + (*line == '"'), "date", strlen("date")) == 0;
        if (*line != '#' && !heading && !in_charset(line, BLANKS ",;\"") && !add_line(except, line) && n_bad++ == 0)
            first_bad = number;
    }

    if (n_bad == 1)
        except->trouble = xasprintf("has no clear date in line %u", first_bad);
    else if (n_bad > 1)
        except->trouble = xasprintf("has no clear date in %u lines, from line %u on", n_bad, first_bad);
    return except;
}

static int read_regular_file(const char *path, Buffer *out) {
    struct stat st;

    /* Opening a device may have effects, and a FIFO may take its place after the first look. */
    if (stat(path, &st) < 0)
        return -errno;
    if (!S_ISREG(st.st_mode))
        return -EBADFD;

    _cleanup_close_ int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    return fd < 0 ? -errno : read_all(fd, EXCEPT_FILE_MAX, out);
}

static int read_as_user(const Job *job, const char *root, Buffer *out) {
    const char *file = except_file(job), *home = env_get(job->variables, "HOME");
    bool switches = geteuid() == 0 && !root;
    const struct passwd *user = getpwnam(job->user);

    if (!user && (switches || (*file == '~' && !home)))
        return -ESRCH;

    uid_t uid = user ? user->pw_uid : 0;
    gid_t gid = user ? user->pw_gid : 0;
    _cleanup_free_ char *path = *file == '~' ? text_join(home ?: user->pw_dir, file + 1, NULL) : xstrdup(file);
    _cleanup_free_ char *below = path_below(root, path);

    if (switches && uid != 0 && (initgroups(job->user, gid) < 0 || setgid(gid) < 0 || setuid(uid) < 0))
        return -errno;
    return read_regular_file(below, out);
}

/* What the child sends before the file's bytes: their number, or a negative errno. */
typedef int32_t Length;

_noreturn_ static void send_file(const Job *job, const char *root, int fd) {
    Buffer content = {};

    /* A child that hangs must hold none of the caller's locks, nor its output. */
    if (dup2(fd, STDIN_FILENO) < 0 || close_range(STDIN_FILENO + 1, ~0U, 0) < 0)
        _exit(EXIT_FAILURE);

    int r = read_as_user(job, root, &content);
    Length length = r < 0 ? r : (Length)content.size;
    if (write_all(STDIN_FILENO, &length, sizeof length) >= 0 && length > 0)
        (void)write_all(STDIN_FILENO, content.data, content.size);
    _exit(EXIT_SUCCESS);
}

static int receive(int fd, usec_t deadline, void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        int wait = (int)(MAX(deadline - monotonic_now(), 0) / USEC_PER_MSEC);
        ssize_t n = poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, wait);

        if (n == 0)
            return -ETIMEDOUT;
        if (n > 0 && (n = read(fd, (char *)data + done, size - done)) == 0)
            return -EPIPE;
        if (n < 0 && errno != EINTR)
            return -errno;
        done += (size_t)MAX(n, 0);
    }
    return 0;
}

static int receive_file(int fd, Except **ret) {
    usec_t deadline = monotonic_after(READ_TIMEOUT);
    Length length = 0;

    int r = receive(fd, deadline, &length, sizeof length);
    if (r < 0 || length < 0)
        return r < 0 ? r : length;
    if (length > (Length)EXCEPT_FILE_MAX)
        return -EFBIG;

    _cleanup_free_ char *data = xcalloc((size_t)length + 1, 1);
    r = receive(fd, deadline, data, (size_t)length);
    if (r >= 0)
        *ret = except_parse(data, (size_t)length);
    return r;
}

static int load_through_child(const Job *job, const char *root, Except **ret) {
    int fds[2];

    if (pipe2(fds, O_CLOEXEC) < 0)
        return -errno;

    _cleanup_close_ int reader = fds[0], writer = fds[1];
    pid_t pid = fork();
    if (pid < 0)
        return -errno;
    if (pid == 0)
        send_file(job, root, writer);
    closep(&writer);

    int r = receive_file(reader, ret);
    /* Its user can stop it, and a hung mount may keep it even from dying. */
    (void)kill(pid, SIGKILL);
    (void)waitpid(pid, NULL, r == -ETIMEDOUT ? WNOHANG : WUNTRACED);
    return r;
}

static char *describe_failure(int error) {
    switch (error) {
    case EBADFD:
        return xstrdup("is not a regular file");
    case EFBIG:
        return xasprintf("is larger than %u KiB", EXCEPT_FILE_MAX >> 10);
    case ESRCH:
        return xstrdup("cannot be read, since the job's user does not exist");
    case ETIMEDOUT:
        return xasprintf("could not be read within %s", format_duration(READ_TIMEOUT).text);
    default:
        return xasprintf("cannot be read (%s)", strerror(error));
    }
}

Except *except_load(const Job *job, const char *root) {
    Except *except = NULL;

    int r = except_file(job) ? load_through_child(job, root, &except) : 0;
    if (r < 0) {
        except = xcalloc(1, sizeof(Except));
        except->trouble = describe_failure(-r);
    }
    return except;
}

void excepts_done(Excepts *excepts) {
    FOREACH_ARRAY(except, excepts->items, excepts->n)
        except_free(*except);
    free(excepts->items);
    map_done(&excepts->by_key);
}

const Except *excepts_get(Excepts *excepts, const Job *job) {
    if (!except_file(job))
        return NULL;

    _cleanup_free_ char *key =
        text_join(job->user, "\n", env_get(job->variables, "HOME") ?: "", "\n", except_file(job), NULL);
    void **slot = map_slot(&excepts->by_key, key);
    if (!*slot) {
        /* An empty root changes no path, and no rights. */
        *slot = except_load(job, excepts->root ?: excepts->as_caller ? "" : NULL);
        ARRAY_APPEND(excepts->items, excepts->n, *slot);
    }
    return *slot;
}

const char *except_trouble(const Except *except) {
    return except ? except->trouble : NULL;
}

bool except_skips(const Except *except, const Job *job, time_t slot) {
    if (!except)
        return false;

    int64_t day = job_day(job, slot);
    Date date = date_from_days(day);
    return except->yearly[YEARLY_INDEX(date)] || (day >= 0 && day < N_DAYS && except->days[day]);
}

int except_next(const Except *except, const Job *job, time_t after, time_t *ret) {
    for (time_t t = after, delay = job->schedule.delay, start; t < after + SEARCH_SPAN;) {
        int r = job_next(job, t, &start);
        if (r < 0)
            return r;
        if (!except_skips(except, job, start - delay)) {
            *ret = start;
            return 0;
        }
        t = MAX(start, zone_instant(job->zone, (job_day(job, start - delay) + 1) * SEC_PER_DAY) + delay - 1);
    }
    return -ENOENT;
}
