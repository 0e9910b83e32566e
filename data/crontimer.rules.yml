# SPDX-License-Identifier: LGPL-2.1-or-later
# Example alerts on the metrics of `crontimer status --prometheus`.

groups:
  - name: crontimer
    rules:
      - alert: CronJobBroken
        expr: crontimer_problem{kind=~"missed|failed|stuck|interrupted|doubled|not-loaded|stopped|masked|undelivered|unclaimed"}
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: '{{ or $labels.name $labels.file "cron" }} on {{ $labels.instance }}: {{ $labels.kind }}'
          description: Run crontimer status on that host.

      - alert: CronJobNeedsALook
        expr: crontimer_problem{kind=~"late|overlapping|vanished|damaged|except-file|drop-in|silent|disagreeing"}
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.name }} on {{ $labels.instance }}: {{ $labels.kind }}'
          description: Run crontimer status on that host.

      # The next good run clears a problem, so a job that fails now and then may never raise the first alert.
      - alert: CronJobFailsOften
        expr: increase(crontimer_job_failures_total[1h]) >= 3
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.name }} on {{ $labels.instance }} failed three times within an hour'

      - alert: CronJobLeftPaused
        expr: crontimer_job_paused == 1
        for: 1d
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.name }} on {{ $labels.instance }} has been paused for a day'

      # node_exporter goes on serving an old file, which would hide all of the above.
      - alert: CronMetricsStale
        expr: time() - crontimer_status_timestamp_seconds > 600
        labels:
          severity: warning
        annotations:
          summary: crontimer-metrics.timer on {{ $labels.instance }} has written nothing for ten minutes
