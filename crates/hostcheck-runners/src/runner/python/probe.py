# Imports a module and says what one of its names is. Arguments: the module's path, the name.
import os
import sys

# The project must not stand in for the standard library while the probe loads.
search_path = sys.path[:]
sys.path[:] = [entry for entry in search_path if not (os.path.abspath(entry) + os.sep).startswith(os.getcwd() + os.sep)]
from importlib import import_module
from inspect import signature
from json import dumps

path, name = os.path.realpath(sys.argv[1]), sys.argv[2]
root, parts = os.path.dirname(path), [os.path.splitext(os.path.basename(path))[0]]
while os.path.exists(os.path.join(root, "__init__.py")):
    root, package = os.path.split(root)
    parts.insert(0, package)
sys.path[:] = [root, *search_path]
dotted = ".".join(parts[:-1] if parts[-1] == "__init__" else parts)
for loaded in [it for it in sys.modules if it.split(".")[0] == parts[0]]:
    del sys.modules[loaded]

value, absent = import_module(dotted), object()
if os.path.realpath(getattr(value, "__file__", "")) != path:
    sys.exit(f"importing {dotted} does not load {sys.argv[1]}")
for key in name.split("."):
    value = absent if value is absent else getattr(value, key, absent)
answer = {"is": "absent" if value is absent else "other", "what": type(value).__name__}
if callable(value):
    parameters = signature(value).parameters.values()
    positional = [it for it in parameters if it.kind in (it.POSITIONAL_ONLY, it.POSITIONAL_OR_KEYWORD)]
    answer = {
        "is": "function",
        "arity": sum(it.default is it.empty for it in positional),
        "optional": sum(it.default is not it.empty for it in parameters),
    }
os.write(1, f"\nhostcheck-export {dumps(answer)}\n".encode())
os._exit(0)
