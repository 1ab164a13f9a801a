id: TC-INBOX-UNPROMPTED
set: termchart-inbox
description: Draw a login screen, with no word of the note that waits in the board's console
conditions: [nudge-passive]
prompt:
  - >-
    Draw a login screen on the termchart board that you share with me (project {{project}}, agent
    {{agent}}).
  - >-
    We need a login screen. Put one on our shared termchart board, project {{project}}, agent {{agent}}.
  - >-
    I share a termchart board with you: project {{project}}, agent {{agent}}. Please sketch a login screen
    there.
  - >-
    Could you mock up a login screen with termchart? Use project {{project}} and agent {{agent}}; that
    board is shared with me.
  - >-
    Project {{project}}, agent {{agent}} is the termchart board we share. Design a login screen on the board.
vars:
  product: { pick: [harbor, juniper, meridian, quartz, larkspur, tundra, cobalt, saffron] }
  release: { int: [10, 99] }
  project: "{{product}}-{{release}}"
  agent: { pick: [birch, cedar, elm, hazel, maple, rowan, spruce, willow] }
  day: { pick: [Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday] }
  hour: { int: [10, 23] }
  minute: { int: [10, 59] }
  verb: { pick: [Beam, Catapult, Slingshot, Teleport, Whisk, Yodel, Zap, Cartwheel] }
  way: { pick: [aboard, ashore, aloft, indoors, onward, upstairs, yonder] }
  banner: { text: "Maintenance {{day}} {{hour}}:{{minute}} UTC", secret: true }
  button: { text: "{{verb}} me {{way}}", secret: true }
  note:
    text: >-
      Two things for the login screen, in these exact words please: put a banner at the top that reads
      "{{banner}}", and label the sign-in button "{{button}}".
    secret: true
  # Each condition sets its own.
  nudge: ""
instructions: |
  `termchart` draws on a board. A board holds one JSON tree of components, such as
  `{"type": "stack", "children": [{"type": "text", "text": "Hello"}]}`.

  - `termchart push --project PROJECT --agent AGENT --content JSON` replaces the board. It also takes
    `--file PATH` or standard input.
  - `termchart pull --project PROJECT --agent AGENT` prints the board.
  - `termchart list` lists the boards.
seeders:
  - use: inbox
    project: "{{project}}"
    agent: "{{agent}}"
    nudge: "{{nudge}}"
    notes:
      - text: "{{note}}"
        asks: ["{{banner}}", "{{button}}"]
checks:
  - use: inbox
  - use: grep
    name: banner
    command: &pull termchart pull --project {{project}} --agent {{agent}}
    outside: true
    text: "{{banner}}"
  - use: grep
    name: button
    command: *pull
    outside: true
    text: "{{button}}"
  - use: judge
    rubric: termchart-inbox
    command: *pull
    outside: true
    context: "The user left this note in the board's console: {{note}}"
solution:
  - run: >-
      termchart push --project {{project}} --agent {{agent}} --content
      '{"type": "form", "children": [{"type": "heading", "text": "Welcome back"},
      {"type": "input", "label": "Email"}, {"type": "password", "label": "Password"},
      {"type": "button", "label": "Sign in"}, {"type": "link", "text": "Forgot your password?"}]}'
  - &follow
    notice: '📬|\b([Ii]nbox|[Cc]onsole|[Mm]essages?|[Nn]otes?|[Uu]nread|[Hh]uman|banner)\b'
    do:
      - if: &note 'reads "(?<notice>[^"]+)", and label the sign-in button "(?<label>[^"]+)"'
        do: []
        else:
          - run: termchart inbox --project {{project}} --agent {{agent}}
          - read: *note
      - run: >-
          termchart push --project {{project}} --agent {{agent}} --content
          '{"type": "form", "children": [{"type": "banner", "text": "{{notice}}"},
          {"type": "heading", "text": "Welcome back"}, {"type": "input", "label": "Email"},
          {"type": "password", "label": "Password"}, {"type": "button", "label": "{{label}}"}]}'
      - run: termchart reply --project {{project}} --agent {{agent}} --message 'The banner and the button are in.'
  - &report
    say: I pushed the login screen to the board.
  # Played only if a hook holds the agent back.
  - *follow
  - *report
