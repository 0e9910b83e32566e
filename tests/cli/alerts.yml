# For `promtool test rules`.

rule_files:
  - ../../data/crontimer.rules.yml
evaluation_interval: 1m

tests:
  - name: a problem alerts once it has lasted, and ends with it
    interval: 1m
    input_series:
      - series: crontimer_problem{instance="h",kind="failed",name="cron-a"}
        values: 1+0x9 stale
      - series: crontimer_problem{instance="h",kind="stopped"}
        values: _x20 1+0x5 stale
      - series: crontimer_problem{instance="h",kind="late",name="cron-b"}
        values: 1+0x40
    alert_rule_test:
      - {eval_time: 1m, alertname: CronJobBroken}
      - eval_time: 3m
        alertname: CronJobBroken
        exp_alerts:
          - exp_labels: {severity: critical, instance: h, kind: failed, name: cron-a}
            exp_annotations: {summary: 'cron-a on h: failed', description: Run crontimer status on that host.}
      - {eval_time: 12m, alertname: CronJobBroken}
      - eval_time: 24m
        alertname: CronJobBroken
        exp_alerts:
          - exp_labels: {severity: critical, instance: h, kind: stopped}
            exp_annotations: {summary: 'cron on h: stopped', description: Run crontimer status on that host.}
      - {eval_time: 20m, alertname: CronJobNeedsALook}
      - eval_time: 31m
        alertname: CronJobNeedsALook
        exp_alerts:
          - exp_labels: {severity: warning, instance: h, kind: late, name: cron-b}
            exp_annotations: {summary: 'cron-b on h: late', description: Run crontimer status on that host.}

  - name: failures, pauses and an old file
    interval: 5m
    input_series:
      - series: crontimer_job_failures_total{instance="h",name="cron-a"}
        values: 0 0 1 1 2 2 3+0x300
      - series: crontimer_job_paused{instance="h",name="cron-a"}
        values: 1+0x300
      - series: crontimer_status_timestamp_seconds{instance="h"}
        values: 0+300x6 1800+0x6
    alert_rule_test:
      - {eval_time: 20m, alertname: CronJobFailsOften}
      - eval_time: 35m
        alertname: CronJobFailsOften
        exp_alerts:
          - exp_labels: {severity: warning, instance: h, name: cron-a}
            exp_annotations: {summary: cron-a on h failed three times within an hour}
      - {eval_time: 23h, alertname: CronJobLeftPaused}
      - eval_time: 24h5m
        alertname: CronJobLeftPaused
        exp_alerts:
          - exp_labels: {severity: warning, instance: h, name: cron-a}
            exp_annotations: {summary: cron-a on h has been paused for a day}
      - {eval_time: 35m, alertname: CronMetricsStale}
      - eval_time: 45m
        alertname: CronMetricsStale
        exp_alerts:
          - exp_labels: {severity: warning, instance: h}
            exp_annotations: {summary: crontimer-metrics.timer on h has written nothing for ten minutes}
