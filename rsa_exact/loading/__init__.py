"""From what the command line calls MODEL to a model or a program."""
