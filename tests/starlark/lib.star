"""What the other files get when they load "lib"."""

exported = [1]
mapping = {"a": [2]}
_private = 0

def _close_over(captured):
    return lambda: captured

function = _close_over([3])
