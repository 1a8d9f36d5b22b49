"""Starts hostcheck in each interpreter of a run, before the tree is on the import path."""

# One statement, which coverage does not count: a `.pth` file may have started measuring already.
__import__("sys").version_info < (3, 6) or eval(  # pragma: no cover
    compile(
        __loader__.get_data(__file__.rpartition("/")[0] + "/hostcheck_start.py"),
        "<hostcheck_start>",
        "exec",
    ),
    {"__name__": "hostcheck_start", "sitecustomize": __file__},
)
