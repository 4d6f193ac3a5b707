"""Built-in names under other names, for files whose own globals hide them."""

PY_INFO = PyInfo
