/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a job is called, and which job an edited line used to be. */

#include "apply/match.h"
#include "crontab/names.h"
#include "crontab/slug.h"
#include "support.h"

static Crontab *named(const char *path, const char *text, Map *taken) {
    bool system = startswith(path, "/etc");
    ParseContext context = {
        .source = {.path = path, .format = system ? FORMAT_SYSTEM : FORMAT_USER},
        .user = system ? NULL : strrchr(path, '/') + 1,
        .host_zone = zone_utc(),
    };
    Crontab *crontab = crontab_parse(text, strlen(text), &context);
    _cleanup_(map_done) Map own = {};

    names_assign(crontab, taken ?: &own);
    FOREACH_ARRAY(job, crontab->jobs, crontab->n_jobs)
        assert_true(job_name_is_valid(job->name));
    return crontab;
}

TEST(the_slug_is_what_does_the_work) {
    static const char *const cases[][2] = {
        {"/usr/local/bin/backup.sh --password hunter2", "backup"},
        {"test -x /usr/bin/site -a \\! -d /x && perl -e 'sleep 9' && site -q renew", "renew"},
        {"cd /srv/app && nice -n 19 ionice -c3 flock -n /run/lock python3.11 -u report.py >/dev/null 2>&1", "report"},
        {". ~/.profile; A=1 env B=2 timeout -k 5 60 $PYTHON manage.py send_mail", "manage-send_mail"},
        {"/bin/bash -l -c 'cd /app && bundle exec rake db:clean'", "rake-db:clean"},
        {"if [ -x /usr/bin/poll ]; then /usr/bin/poll; fi", "poll"},
        {"test -x /usr/sbin/anacron || { cd / && run-parts --report /etc/cron.daily; }", "cron.daily"},
        {"command -v collect > /dev/null && collect 1 1", "collect"},
        {"echo starting; sudo -u postgres pg_dump db | gzip > /x", "pg_dump"},
        {"[ \"$(date +%u; true)\" = 5 ] && java -jar /opt/tool.jar", "tool"},
        {"mysql hunter2", "mysql"},
        {"$TOOL hunter2", "tool"},
        {"rm -f old; env $(cat .env | xargs) $PYTHON $MANAGE report", "manage-report"},
        {"echo hunter2 > /x", "echo"},
        {"> /var/log/x", ""},
    };

    FOREACH_ARRAY(c, cases, ELEMENTSOF(cases)) {
        _cleanup_free_ char *slug = slug_for_command((*c)[0], "site");
        assert_string_equal(slug, (*c)[1]);
    }
}

TEST(names_survive_order_and_schedule) {
    _cleanup_(crontab_freep) Crontab *a = named("/spool/alice", "@daily backup a\n# name: db dump\n@daily x\n", NULL);
    _cleanup_(crontab_freep) Crontab *b =
        named("/spool/alice", "#Ansible: db dump\n@hourly y\n@daily backup b\n5 4 * * * backup a\n", NULL);

    assert_non_null(startswith(a->jobs[0].name, "cron-alice-backup-"));
    assert_string_equal(a->jobs[0].name, b->jobs[2].name);
    assert_string_not_equal(a->jobs[0].name, b->jobs[1].name);
    assert_string_equal(a->jobs[1].name, "cron-alice-db-dump");
    assert_string_equal(b->jobs[0].name, "cron-alice-db-dump");
}

TEST(twins_go_by_schedule_and_then_order) {
    _cleanup_(crontab_freep) Crontab *a = named("/spool/alice", "@daily x\n@hourly x\n@hourly x\n", NULL);
    _cleanup_(crontab_freep) Crontab *b = named("/spool/alice", "@hourly x\n@daily x\n", NULL);

    assert_string_equal(a->jobs[0].name, b->jobs[1].name);
    assert_string_equal(a->jobs[1].name, b->jobs[0].name);
    assert_string_not_equal(a->jobs[1].name, a->jobs[2].name);
}

TEST(a_name_does_not_pass_over_a_disabled_job) {
    _cleanup_(crontab_freep) Crontab *crontab = named("/spool/alice", "#Ansible: off\n#0 1 * * * x\n@daily y\n", NULL);

    assert_null(crontab->jobs->label);
}

TEST(nobody_takes_anothers_name) {
    _cleanup_(map_done) Map taken = {};
    _cleanup_(crontab_freep) Crontab *system = named("/etc/cron.d/web", "# name: sync\n@daily root x\n", &taken);
    _cleanup_(crontab_freep) Crontab *web =
        named("/spool/web", "# name: sync\n@daily x\n# name: data-sync\n@daily y\n", &taken);
    _cleanup_(crontab_freep) Crontab *data =
        named("/spool/web-data", "# name: sync\n@daily x\n# name: ../a b%\\\n@daily y\n", &taken);

    assert_string_equal(system->jobs[0].name, "cron-web-sync");
    assert_non_null(startswith(web->jobs[0].name, "cron-web-sync-"));
    assert_string_equal(web->jobs[1].name, "cron-web-data-sync");
    assert_string_equal(data->jobs[0].name, "cron-web_data-sync");
    assert_string_equal(data->jobs[1].name, "cron-web_data-a-b");
}

TEST(edited_lines_find_their_old_jobs) {
    /* For each new line, the number of the old one, or 0. */
    static const char *const cases[][3] = {
        {"@daily a\n@daily b\n", "@hourly c\n@daily b\n@daily a\n", "021"},
        {"@daily x\n@hourly x\n", "@hourly x\n", "2"},
        {"@daily x%one\n@daily x%two\n", "@daily x%two\n", "2"},
        {"A=1\n@daily x\nA=2\n@daily x\n", "A=2\n@daily x\n", "4"},
        {"@daily x\n", "@hourly x\n@daily x\n", "01"},
        {"@daily a -v\n@daily b -v\n", "@daily b\n@daily a\n", "21"},
        {"@daily a\n@hourly b\n", "@hourly c\n@daily a\n", "21"},
        {"@daily a\n", "# name: mine\n@weekly a\n", "1"},
        {"# name: one\n@daily a\n", "# name: one\n@weekly b\n", "2"},
        {"@daily a\n", "@hourly b\n", "0"},
    };

    FOREACH_ARRAY(c, cases, ELEMENTSOF(cases)) {
        _cleanup_(crontab_freep) Crontab *old = named("/spool/alice", (*c)[0], NULL);
        _cleanup_(crontab_freep) Crontab *new = named("/spool/alice", (*c)[1], NULL);
        StoredJob storage[4] = {}, *stored[4] = {};
        Job *jobs[4] = {};
        char found[5] = "";

        for (size_t i = 0; i < old->n_jobs; i++) {
            storage[i].job = old->jobs[i];
            stored[i] = &storage[i];
        }
        for (size_t i = 0; i < new->n_jobs; i++)
            jobs[i] = &new->jobs[i];

        _cleanup_free_ StoredJob **matches = match_jobs(jobs, new->n_jobs, stored, old->n_jobs);
        for (size_t i = 0; i < new->n_jobs; i++)
            found[i] = (char)('0' + (matches[i] ? matches[i]->job.line : 0));
        assert_string_equal(found, (*c)[2]);
    }
}

/* The names of a file's jobs, while another file has the name `held`. */
static char *names_with(const char *text, const char *held, NameMemo *memo) {
    ParseContext context = {.source = {.path = "/etc/cron.d/site", .format = FORMAT_SYSTEM}, .host_zone = zone_utc()};
    _cleanup_(crontab_freep) Crontab *crontab = crontab_parse(text, strlen(text), &context);
    _cleanup_(map_done) Map taken = {};
    Buffer names = {};

    *map_slot(&taken, held) = &taken;
    names_assign_unheld(crontab, &taken, &(Map){}, memo);
    FOREACH_ARRAY(job, crontab->jobs, crontab->n_jobs)
        buffer_printf(&names, "%s%s", names.size > 0 ? " " : "", job->name);
    return buffer_take(&names);
}

TEST(a_memo_changes_no_name) {
    static const char *const texts[] = {
        "1 * * * * root a\n",
        "1 * * * * root a\n2 * * * * root a\n",
        "2 * * * * root b\n1 * * * * alice a\n1 * * * * root a\n",
        "# name: x\n1 * * * * root a\n",
        "1 * * * * root 'a.sh\n",
        "1 * * * * root 'a.sh \n",
        "",
    };
    _cleanup_free_ char *first = names_with(texts[0], "", /* memo= */ NULL);

    FOREACH_ARRAY(before, texts, ELEMENTSOF(texts))
        FOREACH_ARRAY(after, texts, ELEMENTSOF(texts))
            for (unsigned holds = 0; holds < 4; holds++) {
                _cleanup_(name_memo_done) NameMemo left = {}, memo = {};

                free(names_with(*before, holds & 1 ? first : "", &left));
                name_memo_recall(&memo, left.text.data, left.text.size);

                _cleanup_free_ char *with = names_with(*after, holds & 2 ? first : "", &memo),
                                    *without = names_with(*after, holds & 2 ? first : "", /* memo= */ NULL);
                assert_string_equal(with, without);
            }
}

TEST(a_memo_is_used) {
    static const char text[] = "/etc/cron.d/site\0\nroot\na\0cron-recalled\0";
    _cleanup_(name_memo_done) NameMemo memo = {};

    name_memo_recall(&memo, text, sizeof text);

    _cleanup_free_ char *names = names_with("1 * * * * root a\n", "", &memo);
    assert_string_equal(names, "cron-recalled");
    assert_int_equal(memo.text.size, sizeof text);
    assert_memory_equal(memo.text.data, text, sizeof text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_slug_is_what_does_the_work),
        cmocka_unit_test(names_survive_order_and_schedule),
        cmocka_unit_test(twins_go_by_schedule_and_then_order),
        cmocka_unit_test(a_name_does_not_pass_over_a_disabled_job),
        cmocka_unit_test(nobody_takes_anothers_name),
        cmocka_unit_test(edited_lines_find_their_old_jobs),
        cmocka_unit_test(a_memo_changes_no_name),
        cmocka_unit_test(a_memo_is_used),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
