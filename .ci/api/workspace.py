"""The workspace's rustdoc JSON, joined so that an item in one crate can be found from another."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterator, Tuple

Json = Any
# Where an item is defined, and its kind. Unlike its id, this is the same in every crate's JSON.
Key = Tuple[Tuple[str, ...], str]


class Crate:
    def __init__(self, file: Path) -> None:
        self.json: Json = json.loads(file.read_text(encoding="utf-8"))

    def key(self, item_id: int) -> Key:
        summary = self.json["paths"][str(item_id)]
        return tuple(summary["path"]), summary["kind"]

    def item(self, item_id: int) -> Item:
        data = self.json["index"][str(item_id)]
        ((kind, inner),) = data["inner"].items()
        return Item(self, item_id, data["name"], kind, inner, data["attrs"])

    def items(self) -> Iterator[Item]:
        own = (data for data in self.json["index"].values() if data["crate_id"] == 0)
        return (self.item(data["id"]) for data in own)


@dataclass
class Item:
    crate: Crate
    id: int
    name: str
    kind: str
    inner: Json
    attrs: list[Json]

    def children(self, ids: list[int | None]) -> list[Item]:
        """A tuple's private field has no id."""
        return [self.crate.item(child) for child in ids if child is not None]


class Workspace:
    def __init__(self, folder: Path, names: list[str]) -> None:
        self.crates = {name: Crate(folder / f"{name}.json") for name in names}
        self.items = [item for crate in self.crates.values() for item in crate.items()]
        self.definitions = {
            item.crate.key(item.id): item
            for item in self.items
            if str(item.id) in item.crate.json["paths"]
        }

    def owns(self, key: Key) -> bool:
        return key[0][0] in self.crates
