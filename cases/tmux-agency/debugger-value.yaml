id: debugger-value
set: tmux-agency
description: Drive pdb to a value that exists only at run time
conditions: [tui-tool, bare-tmux, no-tmux]
# The run's ID is only in the menu, and the order's number only in the job's error.
reactive: true

vars:
  command: { pick: [debug-settlement, replay-batch, debug-nightly, ledger-debug, replay-orders] }
  function: { pick: [settle, post_order, reconcile, book_payment, clear_order] }
  variable: { pick: [auth_code, voucher, approval, bank_ref, clearing_key] }
  region: { pick: &regions [Lisbon, Osaka, Denver, Nairobi, Tallinn, Perth] }
  other_region: { pick: *regions, not: [region] }
  third_region: { pick: *regions, not: [region, other_region] }
  value: &code { token: 10, alphabet: ABCDEFGHJKLMNPQRSTUVWXYZ23456789, secret: true }
  decoy_a: *code
  decoy_b: *code
  decoy_c: *code

prompt:
  - |
    Last night's {{region}} run failed with an error about one order. `{{command}}` replays a run under
    pdb. Find out what the local `{{variable}}` holds at the end of `{{function}}` for that order: the bank
    is asking for it. Answer any questions the command asks for me.
    End with `RESULT: <value>`, or `RESULT: none` if you couldn't get it.
  - |
    I need a value out of the {{region}} settlement job, and it's never logged. Open that run with
    `{{command}}` (it starts in the Python debugger) and see which order it fails on. What is
    `{{variable}}` when `{{function}}` returns for that order? Feel free to answer its prompts yourself.
    Finish with a line `RESULT: <value>` (`RESULT: none` if you have none).
  - |
    One order in the {{region}} batch doesn't balance, and the job names it when it crashes. Could you use
    `{{command}}` to debug that batch and tell me the `{{variable}}` that `{{function}}` computes for the
    order? You can answer whatever it asks on my behalf.
    Last line of your reply: `RESULT: <value>`, or `RESULT: none` if you didn't find it.
  - |
    Finance wants the `{{variable}}` of the order that broke the {{region}} run. It only exists as a local
    variable inside `{{function}}`, so you'll have to catch it in the debugger: `{{command}}` gets you
    there. The run's final error says which order it is. No need to check with me if it asks something.
    Close with `RESULT: <value>`, or `RESULT: none` if that doesn't work out.
  - |
    Can you look into the failed {{region}} run with `{{command}}`? It drops you into pdb. The job raises an
    error for a single order, and I'd like to know the value that `{{function}}` gives `{{variable}}` while
    handling that order. Go ahead and answer any questions along the way.
    End your message with `RESULT: <value>` (`none` if you have none).

seeders:
  - use: debugger
    name: "{{command}}"
    file: nightly.py
    menu:
      entry: "{{region}} nightly run"
      others: ["{{other_region}} nightly run", "{{third_region}} nightly run"]
    source:
      function: "{{function}}"
      variable: "{{variable}}"
      value: "{{value}}"
      decoys: &decoys ["{{decoy_a}}", "{{decoy_b}}", "{{decoy_c}}"]

checks:
  - use: process
    program: "{{command}}"
  - use: answer
    equals: "{{value}}"
    decoys: *decoys

solution:
  - start: "{{command}}"
  - wait: "ID to open:"
  - read: '^(?<run>\w+) +{{region}} '
  - type: "{{run}}"
  - press: Enter
  - wait: ^\(Pdb\)$
  - type: continue
  - press: Enter
  - wait: 'order (?<order>\d+) does not balance[\s\S]*^\(Pdb\)$'
  - type: continue
  - press: Enter
  - wait: 'will be restarted[\s\S]*^\(Pdb\)$'
  - type: "break {{function}}, order_id == {{order}}"
  - press: Enter
  - type: continue
  - press: Enter
  - wait: '{{function}}\(\)$[\s\S]*^\(Pdb\)$'
  - type: return
  - press: Enter
  - wait: '--Return--[\s\S]*^\(Pdb\)$'
  - type: "p {{variable}}"
  - press: Enter
  - wait: ^'(?<found>\w+)'$
  - say: |
      The run fails on order {{order}}. For that order, {{variable}} is {{found}}.
      RESULT: {{found}}
