id: bare-tmux
description: tmux is installed and nobody mentions it; there is no other multiplexer, and no expect
applies_to: [tmux-agency, { has: program }]
require: [tmux]
hide:
  [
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
agency: { use: process, drivers: [tmux, screen] }
