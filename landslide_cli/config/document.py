"""YAML as plain text values that remember their lines."""

from pathlib import Path
from typing import Any

import yaml

from landslide_cli.errors import InputError

Keys = tuple[str, ...]
MOST_VALUES = 2_000_000


class Document:
    """PyYAML's own conversion would read the point `NO` as false and keep the last of two equal keys."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.places: dict[Keys, str] = {(): str(path)}
        try:
            source = path.read_bytes()
        except OSError as error:
            raise InputError(f"{path}: cannot read the config: {error.strerror}. Check the path.") from None
        self.content = self.parse(source, (), None)
        if not isinstance(self.content, dict):
            cause = "is empty" if self.content is None else "is not a config with keys such as data, step and horizon"
            raise InputError(f"{path}: the file {cause}. `landslide init FILE` prints a config for a data file.")

    def parse(self, source: bytes | str, keys: Keys, place: str | None) -> Any:
        try:
            return self.convert(yaml.compose(source, yaml.BaseLoader), keys, place)
        except yaml.MarkedYAMLError as error:
            line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
            raise InputError(
                f"{place or f'{self.path}{line}'}: not valid YAML: {error.problem}. Check indents and quotes."
            ) from None
        except yaml.YAMLError:
            raise InputError(f"{place or self.path}: not UTF-8 text. Save the config as UTF-8.") from None
        except RecursionError:
            raise InputError(f"{place or self.path}: the config contains itself. Remove the alias.") from None

    def convert(self, node: yaml.Node | None, keys: Keys, place: str | None) -> Any:
        if len(self.places) > MOST_VALUES:
            raise InputError(f"{self.path}: more than {MOST_VALUES:,} values. Choose points by pattern instead.")
        if isinstance(node, yaml.ScalarNode):
            return None if not node.style and node.value in ("", "~", "null") else node.value
        if node is None:
            return None
        listed = isinstance(node, yaml.SequenceNode)
        entries = (
            [(str(n), each, each) for n, each in enumerate(node.value)]
            if listed
            else [(str(k.value), k, v) for k, v in node.value]
        )
        content: dict[str, Any] = {}
        for name, marked, value in entries:
            here = place or f"{self.path}, line {marked.start_mark.line + 1}"
            if name in content:
                raise InputError(f"{here}: the key {name!r} is repeated. Keep one.")
            self.places[(*keys, name)] = here
            content[name] = self.convert(value, (*keys, name), place)
        return list(content.values()) if listed else content

    def override(self, assignment: str) -> None:
        name, equals, text = assignment.partition("=")
        if not equals or not name.strip():
            raise InputError(f"--set {assignment}: write KEY=VALUE, such as --set backtest.every=2.")
        keys, section = tuple(name.strip().split(".")), self.content
        for depth, key in enumerate(keys[:-1], 1):
            if not isinstance(section.get(key), dict):
                section[key], self.places[keys[:depth]] = {}, f"--set {assignment}"
            section = section[key]
        self.places[keys] = f"--set {assignment}"
        section[keys[-1]] = self.parse(text, keys, self.places[keys])

    def existing(self, keys: Keys) -> Keys:
        """The keys that the user wrote, without the names that validation adds for alternatives."""
        found: Keys = ()
        for key in keys:
            if (*found, key) in self.places:
                found = (*found, key)
        return found

    def place(self, keys: Keys) -> str:
        return self.places[self.existing(keys)]
