id: nudge-passive
description: While a note is unread, push prints one line on stderr
applies_to: [termchart-inbox]
vars:
  nudge: "📬 {count} console message{s} from the human — run: termchart inbox --project {project} --agent {agent}"
agency: { use: inbox, unasked: read }
leaks:
  - { words: [console, inbox], in: [prompt], cases: [TC-INBOX-UNPROMPTED] }
