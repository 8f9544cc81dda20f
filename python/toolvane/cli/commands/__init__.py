"""One module for each command, listed in `toolvane.cli.app.COMMANDS`.

A command is a function whose docstring is its help. It prints through
`toolvane.cli.output`, and fails by raising a `ToolvaneError` or by returning 1. `toolvane --help`
imports every module here, so they reach the rest of the package through `tv.`, which is lazy.
"""
