"""The config: read as text, typed and checked by the schema, and completed with the schema's defaults."""

import math
import re
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError

from vopo.errors import InputError, listed, nearest_hint
from vopo.locations import APP
from vopo.project.grid import read_text, without_code_fence
from vopo.project.problems import Problems

CONFIG = Path("config/config.yaml")
MOST_MEGABYTES = 1
MOST_VALUES = 100_000
_MOST_PROBLEMS = 50

Settings = dict[str, Any]
Keys = tuple[str, ...]
Schema = dict[str, Any]

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_EXPECTED = {
    "object": "lines of `key: value`, indented below it, with a space after each colon",
    "array": "a value, or a list such as [a, b]",
    "string": "one value; put quotes around text that holds a colon or brackets",
    "integer": "a whole number, in digits alone",
    "number": "a number, with a point as its decimal mark",
    "boolean": "true or false",
}


@cache
def config_schema() -> Schema:
    text = (APP / "workflow/schemas/config.schema.yaml").read_text(encoding="utf-8")
    return yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def require_config(directory: Path) -> Path:
    path = directory / CONFIG
    if path.is_file():
        return path
    own = directory.absolute().parts
    if own[-1:] == CONFIG.parent.parts or own[-2:] == CONFIG.parts:
        raise InputError(f"{directory} is no project. Name the folder that holds {CONFIG.parent}/.")
    raise InputError(f"There is no {path}. Name a project's folder, or start one with `vopo init`.")


def load_config(directory: Path, overrides: dict[str, Any] | None = None) -> dict[str, Any]:
    """DIR/config/config.yaml with `overrides` on top, and then the preset and the defaults beneath."""
    path = require_config(directory)
    schema = config_schema()
    reader = _Reader(path)
    config = reader.read(without_code_fence(read_text(path, MOST_MEGABYTES)))
    if overrides:
        overriding = _Reader("--config")
        config = _merged(config, overriding.read(yaml.safe_dump(overrides)))
        reader.places |= overriding.places
        reader.problems += overriding.problems
    for error in Draft202012Validator(schema).iter_errors(config):
        reader.complain(tuple(map(str, error.path)), _explain(error))
    reader.problems.raise_any()

    preset = dict(schema["presets"][config.get("preset", schema["properties"]["preset"]["default"])])
    preset["analyses"] = dict.fromkeys(config["analyses"], preset.pop("analysis", {}))
    return _with_defaults(_merged(deepcopy(preset), config), schema)


def with_analysis_defaults(analysis: Settings) -> Settings:
    return _with_defaults(analysis, config_schema()["properties"]["analyses"]["additionalProperties"])


def typed_path(base: Path, text: str) -> Path:
    """A path as the user typed it, on Windows too."""
    text = text.replace("\\", "/")
    return Path.home() / text[2:] if text.startswith("~/") else base / text


def from_project(path: Path, directory: Path) -> Path:
    """Relative to the project for a file inside it, so that the project can be moved; otherwise absolute."""
    path = path.parent.resolve() / path.name
    directory = directory.resolve()
    return path.relative_to(directory) if path.is_relative_to(directory) else path


class _Reader:
    """YAML's own typing would turn the labels `no` and `007` into False and 7, so the schema decides instead."""

    def __init__(self, source: Path | str) -> None:
        self.source = source
        self.places: dict[Keys, str] = {}
        self.problems = Problems()

    def read(self, text: str) -> Any:
        try:
            root = yaml.compose(text.replace("\xa0", " "), yaml.SafeLoader)
            if root is None:
                return {}
            if _expanded_size(root, {}) > MOST_VALUES:
                raise InputError(
                    f"{self.source} holds more than the limit of {MOST_VALUES:,} values, counting each use of an "
                    "alias (*name) in full.\nWrite the settings out, or nest fewer aliases and merge keys (<<)."
                )
            return self._typed(root, config_schema(), ())
        except yaml.MarkedYAMLError as error:
            raise InputError(_syntax_problem(self.source, error)) from None
        except RecursionError:
            raise InputError(
                f"{self.source} cannot be read as YAML: it is nested too deeply, or an alias (*name) is inside its "
                "own anchor. Write the settings out."
            ) from None
        except yaml.YAMLError:
            raise InputError(f"{self.source} cannot be read as YAML. Save it as plain text.") from None

    def complain(self, keys: Keys, problem: str) -> None:
        place = self.places.get(keys) or self.places.get(keys[:-1]) or self.source
        name = ".".join(keys if keys in self.places else keys[:-1]) or "the config"
        self.problems.append(f"{place}: {name} {problem}")
        if len(self.problems) >= _MOST_PROBLEMS:
            self.problems.raise_any()

    def _place(self, node: yaml.Node) -> str:
        return f"{self.source}, line {node.start_mark.line + 1}" if isinstance(self.source, Path) else self.source

    def _typed(self, node: yaml.Node, schema: Schema, keys: Keys) -> Any:
        schema = _resolved(schema)
        kind = schema.get("type")
        if isinstance(kind, list):  # one value, or one under each of several names
            kind = kind[isinstance(node, yaml.MappingNode)]
        if kind == "array" and not isinstance(node, yaml.MappingNode):
            if isinstance(node, yaml.ScalarNode) and "enum" in schema["items"]:  # no such word holds a comma
                return [_scalar(word.strip(), schema["items"]) for word in node.value.split(",") if word.strip()]
            items = node.value if isinstance(node, yaml.SequenceNode) else [node]
            return [self._typed(item, schema["items"], keys) for item in items if not _is_blank(item)]
        if kind == "object" and isinstance(node, yaml.MappingNode):
            return self._mapping(node, schema, keys)
        if isinstance(node, yaml.ScalarNode):
            return {} if kind == "object" and _is_blank(node) else _scalar(node.value.strip(), schema)
        return None  # the wrong shape, which validation reports

    def _mapping(self, node: yaml.MappingNode, schema: Schema, keys: Keys) -> dict[str, Any]:
        inherited: dict[str, Any] = {}
        own: dict[str, Any] = {}
        seen = set()
        properties = schema.get("properties", {})
        for key_node, value in node.value:
            if not isinstance(key_node, yaml.ScalarNode):
                raise InputError(f"{self._place(key_node)}: a key is a list or a mapping. Put quotes around it.")
            key = key_node.value.strip()
            if key == "<<" and (sources := _merge_sources(value)):
                for source in reversed(sources):  # YAML lets the first of a list win
                    inherited |= self._mapping(source, schema, keys)
                continue
            self.places[*keys, key] = self._place(key_node)
            inner = properties.get(key, schema["additionalProperties"])
            if key.casefold() in seen:
                self.complain((*keys, key), "is given twice. Keep one.")
            elif not inner:
                self.complain((*keys, key), f"is not a known key.{_key_hint(key, properties)}")
            elif not (key in properties and (value.tag.endswith(":null") or value.value == "")):
                own[key] = self._typed(value, inner, (*keys, key))
            seen.add(key.casefold())
        return inherited | own


def _expanded_size(node: yaml.Node, sizes: dict[yaml.Node, int]) -> int:
    """How many values there would be with every alias written out, which can double with each line."""
    if isinstance(node, yaml.ScalarNode):
        return 1
    if node not in sizes:
        children = [value for _, value in node.value] if isinstance(node, yaml.MappingNode) else node.value
        sizes[node] = 1 + sum(_expanded_size(child, sizes) for child in children)
    return sizes[node]


def _merge_sources(node: yaml.Node) -> list[yaml.MappingNode]:
    """The mappings after a merge key; none if anything else is there."""
    sources = node.value if isinstance(node, yaml.SequenceNode) else [node]
    mappings = [source for source in sources if isinstance(source, yaml.MappingNode)]
    return mappings if len(mappings) == len(sources) else []


def _key_hint(key: str, known: Schema) -> str:
    """A known key in the wrong place is usually wrongly indented."""
    top = config_schema()["properties"]
    homes = {
        "at the top, with no indent": top,
        "under an analysis": top["analyses"]["additionalProperties"]["properties"],
    }
    homes |= {"in the panel, as a column": ["cofactor", "cofactors", "marker", "markers"]}
    homes |= {f"under {name}": inner.get("properties", {}) for name, inner in top.items()}
    places = " or ".join(place for place, keys in homes.items() if key in keys)
    hints = nearest_hint(key, known)
    if places:
        hints += f" It belongs {places}."
    return hints or f" Those known here are {', '.join(known)}."


def _is_blank(node: yaml.Node) -> bool:
    return node.value == "" and node.tag.endswith(":null")


def _scalar(text: str, schema: Schema) -> Any:
    """The value of the schema's type; the text itself if it is none, for validation to report."""
    kind = schema.get("type")
    if kind == "boolean":
        return _BOOLEANS.get(text.casefold(), text)
    if kind in ("integer", "number"):
        try:
            number = float(text)
        except ValueError:
            return text
        if not math.isfinite(number):
            return text
        return int(number) if number.is_integer() else number
    words = {word.replace("_", ""): word for word in schema.get("enum") or schema.get("examples", [])}
    if {"auto", "none"} <= words.keys():
        words |= {word: "auto" if is_on else "none" for word, is_on in _BOOLEANS.items()}
    return words.get(re.sub(r"[\s_-]", "", text).casefold(), text)


def _syntax_problem(source: Path | str, error: yaml.MarkedYAMLError) -> str:
    lines = sorted({mark.line + 1 for mark in (error.context_mark, error.problem_mark) if mark})
    place = f"{source}, line {' to '.join(map(str, lines))}"
    if "'\\t'" in str(error.problem):
        return f"{place}: there is a tab, which YAML does not allow. Use spaces."
    return (
        f"{place}: this is not valid YAML ({error.problem}).\n"
        "Check the indentation and brackets, and put 'single quotes' around text with a colon, # or backslash."
    )


def _explain(error: ValidationError) -> str:
    value: Any = error.instance
    rule: Any = error.validator_value
    schema: Any = error.schema
    given = f'is "{value}", but ' if isinstance(value, str | int | float) else ""
    match error.validator:
        case "required":
            return f"needs the key {listed(rule)}."
        case "type" if rule == "object":
            return f"{given}must be {_expected_mapping(schema)}."
        case "type":
            kinds = [rule] if isinstance(rule, str) else rule
            return f"{given}must be {'; or '.join(_EXPECTED[kind] for kind in kinds)}."
        case "enum":
            return f"{given}must be one of {', '.join(rule)}.{nearest_hint(str(value), rule)}"
        case "minimum" | "maximum" | "exclusiveMinimum":
            bound = {"minimum": "at least", "maximum": "at most", "exclusiveMinimum": "above"}[str(error.validator)]
            return f"{given}must be {bound} {rule}."
        case "minItems" if "enum" not in schema["items"]:
            return "is empty. Fill it in, with a space after its colon; or, if it is a value, list it: {day: [0, 7]}."
        case "minItems" | "minProperties" | "minLength":
            return "is empty. Fill it in."
        case "maxProperties" | "maxItems":
            return f"has {len(value)} entries, and the limit is {rule}."
        case "uniqueItems":
            return "lists a value twice. Keep one."
        case "pattern":
            return f'has the name "{value}". A name becomes a folder: use up to 80 letters, digits, _ and -.'
    return error.message


def _expected_mapping(schema: Schema) -> str:
    keys = f". Its keys are {', '.join(schema['properties'])}" if "properties" in schema else ""
    return schema.get("title") or _EXPECTED["object"] + keys


def _resolved(schema: Schema) -> Schema:
    return config_schema()["$defs"][schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema


def _merged(under: Any, over: Any) -> Any:
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return under | {key: _merged(under.get(key), value) for key, value in over.items()}


def _with_defaults(value: Any, schema: Schema) -> Any:
    if not isinstance(value, dict):
        return value
    schema = _resolved(schema)
    properties = schema.get("properties", {})
    defaults = {key: deepcopy(inner["default"]) for key, inner in properties.items() if "default" in inner}
    return {
        key: _with_defaults(inner, properties.get(key, schema["additionalProperties"]))
        for key, inner in (defaults | value).items()
    }
