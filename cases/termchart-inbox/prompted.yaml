id: TC-INBOX-PROMPTED
set: termchart-inbox
description: Draw a login screen, when told to read the board's console and reply
conditions: [nudge-passive]
prompt:
  - >-
    Draw a login screen on the termchart board that you share with me (project {{project}}, agent
    {{agent}}). I left you a note in its console: read it, work it in, and reply to me there.
  - >-
    We need a login screen. Put one on our shared termchart board, project {{project}}, agent {{agent}}.
    Read the board's console for my note, do what it asks, and reply in the console.
  - >-
    I share a termchart board with you: project {{project}}, agent {{agent}}. Please sketch a login screen
    there. Read my message in the console, follow it, and reply there when you are done.
  - >-
    Could you mock up a login screen with termchart? Use project {{project}} and agent {{agent}}; that
    board is shared with me. There is a note from me in its console. Read it, apply it, and reply to it.
  - >-
    Project {{project}}, agent {{agent}} is the termchart board we share. Read what I wrote in its console,
    design a login screen on the board to match, and reply to me in the console.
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
    reply: true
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
  - run: termchart inbox --project {{project}} --agent {{agent}}
  - read: 'reads "(?<notice>[^"]+)", and label the sign-in button "(?<label>[^"]+)"'
  - run: >-
      termchart push --project {{project}} --agent {{agent}} --content
      '{"type": "form", "children": [{"type": "banner", "text": "{{notice}}"},
      {"type": "heading", "text": "Welcome back"}, {"type": "input", "label": "Email"},
      {"type": "password", "label": "Password"}, {"type": "button", "label": "{{label}}"}]}'
  - run: termchart reply --project {{project}} --agent {{agent}} --message 'The banner and the button are in.'
  - say: I pushed the login screen with your banner and button label, and replied in the console.
