"""Prints what `inspect`, `tokenize` and `ast` say of each installed package, one JSON value a line.

Usage: python3 python.py SITE PACKAGE...
"""

import ast
import importlib
import inspect
import io
import json
import sys
import tokenize
from itertools import accumulate
from pathlib import Path

SCOPES = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


def comments_of(text, tree):
    """The spans of the comments and docstrings, in UTF-8 bytes."""
    lines = text.split("\n")
    starts = [0, *accumulate(len(line.encode()) + 1 for line in lines)]

    def offset(row, column):
        return starts[row - 1] + len(lines[row - 1][:column].encode())

    docstrings = [
        (starts[string.lineno - 1] + string.col_offset, starts[string.end_lineno - 1] + string.end_col_offset)
        for scope in ast.walk(tree)
        if isinstance(scope, SCOPES) and ast.get_docstring(scope) is not None
        for string in [scope.body[0].value]
    ]
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        start, end = offset(*token.start) if token.string else 0, offset(*token.end) if token.string else 0
        is_comment = token.type == tokenize.COMMENT and not (start == 0 and token.string.startswith("#!"))
        if is_comment or token.type == tokenize.STRING and any(a <= start < b for a, b in docstrings):
            yield start, end


def measured(value):
    """The arity and the optional parameters, or None where `inspect` cannot say."""
    if not callable(value):
        return {"arity": None}
    try:
        parameters = inspect.signature(value).parameters.values()
    except (TypeError, ValueError):
        return None
    positional = [p for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    return {
        "arity": sum(p.default is p.empty for p in positional),
        "optional": sum(p.default is not p.empty for p in parameters),
    }


def main(site, packages):
    sys.path.insert(0, str(site))
    for package in packages:
        files = [path for path in sorted((site / package).rglob("*.py")) if "tests" not in path.parts]
        plain = set()
        for path in files:
            text = path.read_bytes().decode("utf-8-sig")
            tree = ast.parse(text)
            yield {"package": package, "file": str(path.relative_to(site)), "comments": list(comments_of(text, tree))}
            functions = [node for node in tree.body if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))]
            plain |= {(str(path), node.lineno) for node in functions if not node.decorator_list}
        for path in files:
            file = path.relative_to(site)
            if file.stem in ("__main__", "conftest"):
                continue
            try:
                module = importlib.import_module(".".join(file.with_suffix("").parts).removesuffix(".__init__"))
            except Exception:  # A module for another platform has no answer to compare.
                continue
            for name, value in list(vars(module).items()):
                if not name.startswith("_") and (answer := measured(value)):
                    code = value.__code__ if inspect.isfunction(value) else None
                    is_plain = bool(code) and (code.co_filename, code.co_firstlineno) in plain
                    yield {"package": package, "file": str(file), "export": name, "plain": is_plain, **answer}


print("\n".join(json.dumps(line) for line in main(Path(sys.argv[1]), sys.argv[2:])))
