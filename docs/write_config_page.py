"""Write docs/config.md, or the file given, from the config's schema."""

import sys
from collections.abc import Iterator
from pathlib import Path

import yaml

from vopo.project.config import Schema, config_schema

INTRODUCTION = """\
<!-- Written by docs/write_config_page.py from workflow/schemas/config.schema.yaml. Edit those, not this. -->

# The config

A project's settings are in `config/config.yaml`. This is a whole one:

```yaml
samples: config/samples.tsv
analyses:
  relapse:
    outcome: relapse
```

- Paths start from the project's folder, or are absolute.
- Labels need no quotes: `007`, `NA`, `no` and `2020-01-01` are read as they are written.
- One value can stand for a list of one: `covariates: age`.
- A key with nothing after it keeps its default. An unknown or repeated key is an error.
- Analyses can share settings through YAML's anchors and merge keys (`<<: *name`). A config holds at most 1 MB, and
  100,000 values with every alias written out.
- `clustering.centers` below means `centers`, indented under `clustering`.
"""
KINDS = {"string": "text", "integer": "whole number", "number": "number", "boolean": "true or false"}
REFERENCES = {"#/$defs/filter": "values by column", "#/$defs/gates": "bounds by marker"}


def page(schema: Schema) -> Iterator[str]:
    yield INTRODUCTION
    for title, part in (
        ("The project", schema),
        ("An analysis", schema["properties"]["analyses"]["additionalProperties"]),
    ):
        yield from (f"## {title}", "", "| Key | Values | Default | Meaning |", "|---|---|---|---|", *rows(part), "")
    yield from ("## Presets", "", "A preset replaces defaults, and what the config says still wins.")
    yield from ("`analysis` applies to every analysis.", "", "```yaml")
    yield from (yaml.safe_dump({"paper": schema["presets"]["paper"]}, sort_keys=False).strip(), "```")


def rows(schema: Schema, prefix: str = "") -> Iterator[str]:
    for key, inner in schema["properties"].items():
        if "properties" in inner:
            yield from rows(inner, f"{prefix}{key}.")
        else:
            default = "required" if key in schema.get("required", []) else spelled(inner.get("default"))
            yield f"| `{prefix}{key}` | {values(inner)} | {default} | {inner['description']} |"


def values(schema: Schema) -> str:
    match schema:
        case {"enum": words}:
            return ", ".join(f"`{word}`" for word in words)
        case {"$ref": reference}:
            return REFERENCES[reference]
        case {"type": ["string", "object"]}:
            return "text, or one by name"
        case {"items": items}:
            return f"list of {values(items)}"
        case {"maxProperties": most}:
            return f"up to {most}, by name"
        case {"propertyNames": {"enum": words}, "additionalProperties": inner}:
            return f"{values(inner)}, under {values({'enum': words})}"
        case {"additionalProperties": inner}:
            return f"{values(inner)}, by name"
        case {"minimum": least, "maximum": most}:
            return f"{least:,} to {most:,}"
        case {"minimum": least}:
            return f"{least:,} or more"
        case {"exclusiveMinimum": bound}:
            return f"above {bound}"
    return KINDS[schema["type"]]


def spelled(default: object) -> str:
    if default in (None, {}, []):
        return ""
    return f"`{yaml.safe_dump(default, default_flow_style=True).splitlines()[0]}`"


if __name__ == "__main__":
    path = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name("config.md")
    path.write_text("\n".join(page(config_schema())) + "\n", encoding="utf-8")
