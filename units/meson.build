apply_sandbox = [
  'CapabilityBoundingSet=CAP_DAC_READ_SEARCH CAP_LEASE',
  'NoNewPrivileges=yes',
  'RestrictAddressFamilies=AF_UNIX',
  'RestrictNamespaces=yes',
  'RestrictRealtime=yes',
  'RestrictSUIDSGID=yes',
  'LockPersonality=yes',
  'MemoryDenyWriteExecute=yes',
  'SystemCallArchitectures=native',
  # To compile the far longer list of allowed calls would add a tenth to each edit, and a twentieth to each reload.
  'SystemCallFilter=~@clock @cpu-emulation @debug @module @mount @obsolete @privileged @raw-io @reboot @resources @swap',
  'SystemCallErrorNumber=EPERM',
]

unit_substitutions = substitutions + {
  'APPLY_SANDBOX': '\n'.join(apply_sandbox),
  'WAITS_FOR': dialect == 'cronie' ? ' auditd.service systemd-user-sessions.service time-sync.target ypbind.service' : '',
}

foreach unit : [
  'crontimer-apply.service',
  'crontimer-changed.service',
  'crontimer-changed.timer',
  'crontimer-crontab@.service',
  'crontimer-metrics.service',
  'crontimer-notify.path',
  'crontimer-notify.service',
  'crontimer-poll.service',
  'crontimer-poll.timer',
  'crontimer-refresh.timer',
  'crontimer-reloaded.path',
  'crontimer-retry.timer',
  'crontimer-turn.service',
  'crontimer-user@.service',
  'crontimer-watch-crontabs.path',
  'crontimer-watch.path',
  'crontimer.service',
  'crontimer@.service',
  'system-cron.slice',
]
  configure_file(input: unit + '.in', output: unit, configuration: unit_substitutions, install_dir: unitdir)
endforeach

install_data('crontimer-metrics.timer', install_dir: unitdir)

foreach socket : ['crontimer-crontab.socket', 'crontimer-user.socket']
  install_data(socket, install_dir: unitdir)
  foreach wanted_by : ['sockets.target', 'crontimer.service']
    install_symlink(socket, pointing_to: '..' / socket, install_dir: unitdir / wanted_by + '.wants')
  endforeach
endforeach

# An upgrade does not start crontimer.service anew, but does have the crontabs applied.
foreach wanted_by : ['crontimer.service', 'crontimer-apply.service']
  install_symlink('crontimer-notify.path', pointing_to: '../crontimer-notify.path', install_dir: unitdir / wanted_by + '.wants')
endforeach
subdir('cron')
