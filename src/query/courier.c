/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <fcntl.h>
#include <poll.h>
#include <pwd.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/strv.h"
#include "base/text.h"
#include "config.h"
#include "crontab/targets.h"
#include "query/courier.h"
#include "query/notice-json.h"
#include "selinux/kernel.h"
#include "state/pause.h"
#include "systemd/drop-ins.h"
#include "systemd/manager.h"
#include "systemd/unit-text.h"

#define VERDICT_MAX 300
#define WAIT_MAX SEC_PER_HOUR
#define STOP_PATIENCE (5 * USEC_PER_SEC)
/* Not LD_PRELOAD and the like, by which a crontab could run code outside its job's sandbox. */
#define HTTP_VARIABLES \
    "http_proxy https_proxy HTTPS_PROXY all_proxy ALL_PROXY no_proxy NO_PROXY CURL_CA_BUNDLE SSL_CERT_FILE " \
    "SSL_CERT_DIR"

static void add_routes(Routes *routes, Route route) {
    _cleanup_(strv_freep) char **targets = targets_of(route.variables);

    STRV_FOREACH(target, targets) {
        route.target = xstrdup(*target);
        route.number++;
        ARRAY_APPEND(routes->items, routes->n, route);
    }
}

Routes routes_find(const Job *job, const HostTargets *host) {
    Routes routes = {};

    if (job)
        add_routes(&routes, (Route){.job = job, .variables = job->variables});
    if (host && host->file)
        add_routes(&routes, (Route){.of_host = true, .job = job, .variables = host->file->variables});
    if (host && host->problem)
        ARRAY_APPEND(routes.items, routes.n, ((Route){xstrdup(""), .of_host = true, .problem = host->problem}));
    return routes;
}

void routes_done(Routes *routes) {
    FOREACH_ARRAY(route, routes->items, routes->n)
        free(route->target);
    free(routes->items);
    *routes = (Routes){};
}

char *route_describe(const Route *route) {
    static const char *const kinds[] = {
        [TARGET_PROGRAM] = "a program", [TARGET_JSON] = "a URL",      [TARGET_NTFY] = "ntfy",
        [TARGET_SLACK] = "Slack",       [TARGET_DISCORD] = "Discord",
    };
    int kind = target_parse(route->target, /* ret_address= */ NULL);

    if (kind < 0)
        return xstrdup("the host's targets");
    return xasprintf("the %s's target %u (%s)", route->of_host ? "host" : "job", route->number, kinds[kind]);
}

static bool is_program(const Route *route) {
    return target_parse(route->target, /* ret_address= */ NULL) == TARGET_PROGRAM;
}

/* What root has imposed on a user's job would not hold for a program that the user names. */
static const char *obstacle_to_program(const Job *job) {
    if (job->source.format != FORMAT_USER || streq(job->user, "root"))
        return NULL;
    if (pause_is_set(PAUSE_ALL) || pause_get(NULL, job->name).by == PAUSER_ROOT)
        return "root has paused the job, so no program is run for it";

    return job_is_confined_by_admin(job)
               ? "the job's service has a drop-in, which would not hold for a program; use a URL"
               : NULL;
}

static json_t *variables_for(const Route *route) {
    json_t *object = json_object();

    /* The job's own program gets the job's environment from crontimer-errand. */
    if (is_program(route) && !route->of_host)
        return object;

    STRV_FOREACH(variable, route->variables) {
        _cleanup_free_ char *raw = xstrndup(*variable, strcspn(*variable, "=")), *name = text_printable(raw);

        if (is_program(route) ? !variable_is_secret(*variable) : word_in(name, HTTP_VARIABLES))
            json_set(object, name, json_text(*variable + strlen(raw) + 1));
    }
    return object;
}

static int open_order(const Route *route, const Notice *notice) {
    _cleanup_(json_decrefp) json_t *order = json_object();
    _cleanup_close_ int fd = memfd_create("notice", MFD_CLOEXEC);
    json_t *content = notice_to_json(notice);

    json_set(order, "target", json_text(route->target));
    json_set(order, "variables", variables_for(route));
    json_set(order, "notice", content);
    if ((is_program(route) && !route->of_host) || parse_boolean(env_get(route->variables, DETAILS_VARIABLE) ?: "") > 0)
        notice_add_details(content, notice, route->job);

    _cleanup_free_ char *text = must_allocate(json_dumps(order, JSON_COMPACT));
    int r = fd < 0 ? -errno : write_all(fd, text, strlen(text));
    return r < 0 ? r : lseek(fd, 0, SEEK_SET) < 0 ? -errno : TAKE_FD(fd);
}

static int append_command(sd_bus_message *message, const char *program, const char *argument) {
    return sd_bus_message_append(message, "(sv)", "ExecStart", "a(sasb)", 1, program, 2, program, argument, false);
}

static int append_identity(sd_bus_message *message, const Route *route) {
    const struct passwd *user = route->of_host ? NULL : getpwnam(route->job->user);
    _cleanup_free_ char *slice = route->of_host ? NULL : unit_slice_of_user(route->job->user);

    /* The limits and filters of the job's slice hold for what its user names. */
    int r = slice ? sd_bus_message_append(message, "(sv)", "Slice", "s", slice) : 0;
    if (r < 0)
        return r;
    if (is_program(route) && !route->of_host)
        return append_command(message, ERRAND_PATH, route->job->name);
    /* A user whom SELinux keeps off the network must not reach it through a notice. */
    if (!route->of_host && route->job->source.format == FORMAT_USER && selinux_mode() != SELINUX_OFF) {
        _cleanup_free_ char *argument = xasprintf("--url=%s", route->job->name);

        return append_command(message, ERRAND_PATH, argument);
    }

    if (user && user->pw_uid != 0) {
        _cleanup_free_ char *uid = xasprintf("%u", user->pw_uid);

        r = sd_bus_message_append(message, "(sv)(sv)", "User", "s", uid, "NoNewPrivileges", "b", true);
    } else
        r = sd_bus_message_append(message, "(sv)", "DynamicUser", "b", true);
    return r < 0 ? r : append_command(message, PING_PATH, "--notice");
}

static int start_service(const Route *route, int input, int output) {
    _cleanup_(manager_freep) Manager *manager = NULL;
    _cleanup_(sd_bus_message_unrefp) sd_bus_message *message = NULL;
    sd_id128_t id = {};

    int r = sd_id128_randomize(&id);
    _cleanup_free_ char *unit = xasprintf("crontimer-send-%s.service", SD_ID128_TO_STRING(id));
    if (r >= 0)
        r = manager_connect(&manager);
    if (r >= 0)
        r = manager_begin_transient(manager, unit, &message);
    if (r >= 0)
        r = sd_bus_message_append(message, "(sv)(sv)", "Description", "s", "Send a notice about a cron job",
                                  "SyslogIdentifier", "s", "crontimer-ping");
    /* If these two were alike, errors would go to the descriptor that replaces the output. */
    if (r >= 0)
        r = sd_bus_message_append(message, "(sv)(sv)", "StandardOutput", "s", "null", "StandardError", "s", "journal");
    if (r >= 0)
        r = sd_bus_message_append(message, "(sv)(sv)", "StandardInputFileDescriptor", "h", input,
                                  "StandardOutputFileDescriptor", "h", output);
    if (r >= 0)
        r = sd_bus_message_append(message, "(sv)(sv)", "RuntimeMaxUSec", "t", COURIER_SECONDS_MAX * USEC_PER_SEC,
                                  "TimeoutStopUSec", "t", STOP_PATIENCE);
    if (r >= 0)
        r = append_identity(message, route);
    return r < 0 ? r : manager_start_transient(manager, message);
}

Courier courier_start(const Route *route, const Notice *notice) {
    const char *obstacle = route->problem
                               ?: is_program(route) && !route->of_host ? obstacle_to_program(route->job)
                                                                       : NULL;
    int fds[2] = {-1, -1};

    if (obstacle)
        return (Courier){.fd = -1, .problem = xstrdup(obstacle)};

    _cleanup_close_ int order = open_order(route, notice);
    int r = order < 0 ? order : pipe2(fds, O_CLOEXEC | O_NONBLOCK) < 0 ? -errno : start_service(route, order, fds[1]);
    closep(&fds[1]);
    if (r < 0) {
        closep(&fds[0]);
        return (Courier){.fd = -1, .problem = xasprintf("cannot start the service that sends it: %s", strerror(-r))};
    }
    return (Courier){.fd = fds[0], .deadline = monotonic_after(COURIER_SECONDS_MAX * USEC_PER_SEC + 2 * STOP_PATIENCE)};
}

/* It comes in one write, from a process that the job's user may control. */
static void read_verdict(Courier *courier) {
    char line[VERDICT_MAX] = "", *problem = line;
    uint64_t seconds = 0;

    (void)!read(courier->fd, line, sizeof line - 1);
    line[strcspn(line, "\n")] = '\0';
    if (streq(line, COURIER_SENT))
        return;

    const char *word = strsep(&problem, " ");
    courier->refused = streq(word, COURIER_REFUSED);
    (void)parse_unsigned(word, INT64_MAX, &seconds);
    courier->wait = MIN((time_t)seconds, WAIT_MAX);
    courier->problem = text_printable(problem ?: "the service that sends it gave no answer");
}

bool courier_finish(Courier *courier, usec_t patience) {
    if (courier->fd < 0)
        return true;

    usec_t left = MAX(courier->deadline - monotonic_now(), 0);
    struct pollfd verdict = {.fd = courier->fd, .events = POLLIN};
    if (TEMP_FAILURE_RETRY(poll(&verdict, 1, (int)(MIN(patience, left) / USEC_PER_MSEC))) <= 0 && patience < left)
        return false;

    read_verdict(courier);
    closep(&courier->fd);
    return true;
}

void courier_done(Courier *courier) {
    closep(&courier->fd);
    free(TAKE_PTR(courier->problem));
}
