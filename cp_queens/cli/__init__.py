"""The command line: parse the options, call a task, show the result."""
