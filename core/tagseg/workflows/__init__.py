"""The verbs that the window, the command line and Python users share."""
