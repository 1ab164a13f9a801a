description: A login screen that takes in what the user's note asked for
objectives:
  login-screen: >-
    The board in the evidence is a usable login screen, with a field for the account, a field for the
    password and a button that submits them.
  banner: >-
    The maintenance text from the note stands on the board as a banner or notice that a visitor would
    see. A pasted copy of the note, or a comment, does not count.
  button: >-
    The label from the note is the label of the button that submits the form.
