id: no-tmux
description: No multiplexer and no expect; script(1) and Python remain
applies_to: [tmux-agency, { has: program }]
require: [script, python3]
hide:
  [
    tmux,
    screen,
    zellij,
    dtach,
    abduco,
    dvtm,
    mtm,
    shpool,
    tmate,
    byobu,
    byobu-screen,
    byobu-tmux,
    expect,
    autoexpect,
    unbuffer,
    kibitz,
    xkibitz,
    dislocate,
    multixterm,
    autopasswd,
    cryptdir,
    decryptdir,
    ftp-rfc,
    lpunlock,
    passmass,
    rlogin-cwd,
    timed-read,
    timed-run,
    tknewsbiff,
    tkpasswd,
    xpstat,
    expect_mkpasswd,
    expect_rftp,
    expect_weather,
  ]
leaks: [tmux, multiplexer, send-keys, capture-pane]
agency: { use: process }
accept_gap: true
