"""Writes rustdoc's types as Rust, without what a caller cannot see, such as parameters' names."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Callable

from workspace import Json


@dataclass
class Writer:
    name_of: Callable[[int], str]
    # What `Self` stands for, so that either spelling gives the same text.
    self_type: str = "Self"

    def type(self, node: Json) -> str:
        if node is None:
            return "()"
        ((kind, inner),) = node.items()
        if kind in ("primitive", "generic"):
            return self.self_type if inner == "Self" else str(inner).replace("never", "!")
        if kind == "resolved_path":
            return self.path(inner)
        if kind == "borrowed_ref":
            words = [lifetime(inner["lifetime"]), "mut" if inner["is_mutable"] else ""]
            return "&" + joined(" ", [*words, self.type(inner["type"])])
        if kind == "slice":
            return f"[{self.type(inner)}]"
        if kind == "array":
            return f"[{self.type(inner['type'])}; {inner['len']}]"
        if kind == "tuple":
            return f"({', '.join(map(self.type, inner))})"
        if kind == "impl_trait":
            return f"impl {self.bounds(inner)}"
        if kind == "dyn_trait":
            traits = sorted(self.path(each["trait"]) for each in inner["traits"])
            return "dyn " + joined(" + ", [*traits, lifetime(inner["lifetime"])])
        if kind == "function_pointer":
            return f"fn{self.signature(inner['sig'])}"
        if kind == "qualified_path":
            return f"{self.type(inner['self_type'])}::{inner['name']}"
        raise NotImplementedError(f"a type of the kind {kind}")

    def path(self, node: Json) -> str:
        name, args = self.name_of(node["id"]), node["args"]
        if args is None:
            return name
        if "parenthesized" in args:
            call = args["parenthesized"]
            return name + self.call(call["inputs"], call["output"])
        angled = args["angle_bracketed"]
        parts = [*map(self.argument, angled["args"]), *map(self.constraint, angled["constraints"])]
        return name + bracketed(parts)

    def argument(self, node: Json) -> str:
        if "lifetime" in node:
            return lifetime(node["lifetime"])
        return self.type(node["type"]) if "type" in node else str(node["const"]["expr"])

    def constraint(self, node: Json) -> str:
        binding = node["binding"]
        if "equality" in binding:
            return f"{node['name']} = {self.type(binding['equality']['type'])}"
        return f"{node['name']}: {self.bounds(binding['constraint'])}"

    def bounds(self, nodes: list[Json]) -> str:
        return joined(" + ", sorted(map(self.bound, nodes)))

    def bound(self, node: Json) -> str:
        if "trait_bound" in node:
            maybe = "?" if node["trait_bound"]["modifier"] == "maybe" else ""
            return maybe + self.path(node["trait_bound"]["trait"])
        if "outlives" in node:
            return str(node["outlives"])
        captured = [name for each in node["use"] for name in each.values()]
        return f"use<{', '.join(captured)}>"

    def generics(self, node: Json) -> tuple[str, str]:
        """The parameters and the `where` clause, which gets every bound wherever it was written."""
        names, bounds = [], []
        for param in node["params"]:
            name, ((kind, inner),) = param["name"], param["kind"].items()
            if kind == "lifetime":
                bounds += [f"{name}: {other}" for other in inner["outlives"]]
            elif kind == "const":
                names.append(f"const {name}: {self.type(inner['type'])}")
            elif not inner["is_synthetic"]:
                default = inner["default"]
                names.append(f"{name} = {self.type(default)}" if default else name)
                bounds += [f"{name}: {self.bound(bound)}" for bound in inner["bounds"]]
        for predicate in node["where_predicates"]:
            inner = predicate["bound_predicate"]
            bounds += [f"{self.type(inner['type'])}: {self.bound(b)}" for b in inner["bounds"]]
        return bracketed(names), f" where {', '.join(sorted(bounds))}" if bounds else ""

    def signature(self, node: Json) -> str:
        inputs = node["inputs"]
        text = self.call([each for _, each in inputs], node["output"])
        return "(self: " + text[1:] if inputs and inputs[0][0] == "self" else text

    def call(self, inputs: list[Json], output: Json) -> str:
        result = f" -> {self.type(output)}" if output else ""
        return f"({', '.join(map(self.type, inputs))}){result}"


def lifetime(name: str | None) -> str:
    return "" if name in (None, "'_") else str(name)


def joined(separator: str, parts: list[str]) -> str:
    return separator.join(filter(None, parts))


def bracketed(parts: list[str]) -> str:
    return f"<{joined(', ', parts)}>" if any(parts) else ""
