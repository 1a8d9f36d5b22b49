"""Lists the facade's API as lines of text, naming each item by its path in the facade.

Each line is one thing that a user's code may rely on, so a line that goes is a break and a new line
is not. An addition that can break code changes a line: `exhaustive Side { Revision, Base }` names
every variant. The exception is a `requires` line, which says what the user must supply, such as a
trait's method or a cargo feature. That may go, but an old item must not gain one.
"""

from __future__ import annotations

import re
from functools import partial
from typing import Iterator

from signatures import Writer
from workspace import Crate, Item, Json, Key, Workspace

STANDARD_CRATES = ("std", "core", "alloc")
# Stable Rust cannot name these traits.
UNSTABLE_TRAITS = re.compile(r"impl marker::(Freeze|UnsafeUnpin|StructuralPartialEq) ")
# Starts the name of a workspace type that the facade does not export.
UNEXPORTED = "?"


class Listing:
    def __init__(self, workspace: Workspace, facade: str) -> None:
        self.workspace = workspace
        self.names: dict[Key, str] = {}
        self.unexported: dict[str, Key] = {}
        crate = workspace.crates[facade]
        exports = list(self.exports(crate.item(crate.json["root"]), "", []))
        for path, item, _ in exports:
            self.names.setdefault(item.crate.key(item.id), path)

        self.lines: set[str] = set()
        for path, item, features in exports:
            self.lines.update(self.describe(path, item))
            self.lines.update(f"requires {path} feature {feature}" for feature in features)
        # A type without a public name is still API if a function returns it.
        described: set[str] = set()
        while pending := self.unexported.keys() - described:
            for name in pending:
                self.lines.update(self.describe(name, workspace.definitions[self.unexported[name]]))
            described |= pending
        for item in workspace.items:
            if item.kind == "impl":
                self.lines.update(self.trait_impl(item, described))

    def exports(
        self, module: Item, prefix: str, features: list[str]
    ) -> Iterator[tuple[str, Item, list[str]]]:
        """Each public path below a module, with its item and the features that it needs."""
        for item in module.children(module.inner["items"]):
            gates = " ".join(str(attr) for attr in item.attrs if "CfgTrace" in str(attr))
            needed = features + re.findall(r'value: Some\("([^"]+)"\)', gates)
            name = item.name
            if item.kind == "use":
                use = item.inner
                name = "" if use["is_glob"] else use["name"]
                if str(use["id"]) in item.crate.json["index"]:
                    item = item.crate.item(use["id"])
                elif self.workspace.owns(key := item.crate.key(use["id"])):
                    item = self.workspace.definitions[key]
                else:
                    item.kind, item.id = "foreign", use["id"]
            if item.kind == "module":
                yield from self.exports(item, f"{prefix}{name}::" if name else prefix, needed)
            else:
                yield prefix + name, item, needed

    def name_of(self, crate: Crate, item_id: int) -> str:
        key = crate.key(item_id)
        path = key[0]
        if not self.workspace.owns(key):
            # Private modules, and the split between std and core, change between versions.
            return f"{path[1] if path[0] in STANDARD_CRATES else path[0]}::{path[-1]}"
        if key in self.names:
            return self.names[key]
        self.unexported.setdefault(UNEXPORTED + path[-1], key)
        return UNEXPORTED + path[-1]

    def writer(self, item: Item, self_type: str = "Self") -> Writer:
        return Writer(partial(self.name_of, item.crate), self_type)

    def describe(self, path: str, item: Item, self_type: str = "Self") -> Iterator[str]:
        write, inner = self.writer(item, self_type), item.inner
        if item.kind == "foreign":
            yield f"use {path} = {self.name_of(item.crate, item.id)}"
            return
        if item.kind in ("constant", "assoc_const", "static"):
            yield f"const {path}: {write.type(inner['type'])}"
            return
        params, where = write.generics(inner["generics"])
        if item.kind == "function":
            marks = "".join(f"{w} " for w in ("async", "unsafe") if inner["header"][f"is_{w}"])
            signature = write.signature(inner["sig"])
            yield numbered_lifetimes(f"{marks}fn {path}{params}{signature}{where}")
            if inner["header"]["is_const"]:
                yield f"const fn {path}"
        elif item.kind == "type_alias":
            yield f"type {path}{params} = {write.type(inner['type'])}"
        elif item.kind == "assoc_type":
            yield f"type {path}{params}: {write.bounds(inner['bounds'])}{where}"
        elif item.kind == "trait":
            bounds = f": {write.bounds(inner['bounds'])}" if inner["bounds"] else ""
            yield f"trait {path}{params}{bounds}{where}"
            yield from self.trait_items(path, item)
        elif item.kind in ("struct", "enum"):
            lifetimes = [p for p in inner["generics"]["params"] if "lifetime" in p["kind"]]
            yield f"{item.kind} {path}" + "<'_>" * len(lifetimes) + params + where
            members = self.fields if item.kind == "struct" else self.variants
            yield from members(path, item)
            yield from self.methods(path, item)
        else:
            raise NotImplementedError(f"{path} is an item of the kind {item.kind}")

    def trait_items(self, path: str, item: Item) -> Iterator[str]:
        if item.inner["is_dyn_compatible"]:
            yield f"dyn {path}"
        for member in item.children(item.inner["items"]):
            yield from self.describe(f"{path}::{member.name}", member)
            default = {"function": "has_body", "assoc_const": "value", "assoc_type": "type"}
            if not member.inner[default[member.kind]]:
                yield f"requires {path} {member.name}"

    def variants(self, path: str, item: Item) -> Iterator[str]:
        variants = item.children(item.inner["variants"])
        for variant in variants:
            yield f"variant {path}::{variant.name}"
            yield from self.fields(f"{path}::{variant.name}", variant)
        if "non_exhaustive" not in item.attrs and not item.inner["has_stripped_variants"]:
            yield f"exhaustive {path} {{ {', '.join(variant.name for variant in variants)} }}"

    def fields(self, path: str, item: Item) -> Iterator[str]:
        shape = item.inner["kind"]
        if isinstance(shape, str):
            ids, hides_some, brackets = [], False, "{}"
        elif "tuple" in shape:
            ids, hides_some, brackets = shape["tuple"], None in shape["tuple"], "({})"
        else:
            (named,) = shape.values()
            ids, hides_some, brackets = named["fields"], named["has_stripped_fields"], "{{ {} }}"
        fields = item.children(ids)
        for field in fields:
            yield f"field {path}.{field.name}: {self.writer(item).type(field.inner)}"
        if "non_exhaustive" not in item.attrs and not hides_some:
            names = ", ".join(sorted(field.name for field in fields))
            yield f"exhaustive {path} {brackets.format(names)}".rstrip()

    def methods(self, path: str, item: Item) -> Iterator[str]:
        for block in item.children(item.inner["impls"]):
            if block.inner["trait"] is None:
                write = self.writer(block)
                _, where = write.generics(block.inner["generics"])
                self_type = without_lifetimes(write.type(block.inner["for"]))
                for member in block.children(block.inner["items"]):
                    lines = self.describe(f"{path}::{member.name}", member, self_type)
                    yield from (line + where for line in lines)

    def trait_impl(self, item: Item, reachable: set[str]) -> Iterator[str]:
        """An impl can be in any crate. It counts if it is about the facade's types alone."""
        inner: Json = item.inner
        if inner["trait"] is None or inner["blanket_impl"] or inner["is_negative"]:
            return
        mentioned: list[Key] = []

        def name_of(item_id: int) -> str:
            mentioned.append(item.crate.key(item_id))
            return self.name_of(item.crate, item_id)

        write = Writer(name_of)
        write.self_type = write.type(inner["for"])
        params, where = write.generics(inner["generics"])
        header = f"impl{params} {write.path(inner['trait'])} for {write.self_type}{where}"
        lines = [header] + [
            f"{header} {{ type {member.name} = {write.type(member.inner['type'])} }}"
            for member in item.children(inner["items"])
            if member.kind == "assoc_type"
        ]
        usable = {*self.names, *(self.unexported[name] for name in reachable)}
        ours = set(filter(self.workspace.owns, mentioned))
        if ours and ours <= usable and not UNSTABLE_TRAITS.match(header):
            yield from map(without_lifetimes, lines)


def without_lifetimes(text: str) -> str:
    """`impl<'a> Unit<'a>` and `impl Unit<'_>` are the same."""
    return re.sub(r"'(?!static)\w+(, | )?", "", text).replace("<>", "")


def numbered_lifetimes(text: str) -> str:
    """A caller does not see a lifetime's name, only where it is repeated."""
    seen: dict[str, int] = {}
    return re.sub(r"'(?!static)\w+", lambda name: f"'{seen.setdefault(name[0], len(seen))}", text)


def feature_lines(features: dict[str, list[str]]) -> Iterator[str]:
    for feature in features:
        yield f"feature {feature}"
        enabled = [feature]
        for known in enabled:
            enabled += [each for each in features[known] if each in features.keys() - enabled]
        yield from (f"feature {feature} enables {other}" for other in enabled[1:])


def breaks(released: set[str], today: set[str]) -> list[str]:
    lost = [f"lost: {line}" for line in released - today if not line.startswith("requires ")]
    old_paths = {match[1] for line in released if (match := re.match(r"\w+ ([\w:]*\w)", line))}
    demands = [
        f"new:  {line}"
        for line in today - released
        if line.startswith("requires ") and line.split()[1] in old_paths
    ]
    return sorted(lost + demands)
