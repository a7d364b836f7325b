"""Small workspaces, laid out as FlowJo and Cytobank write them, and files to gate with them."""

from urllib.parse import quote
from xml.sax.saxutils import quoteattr

import numpy as np

from cells.made_files import write_fcs
from vopo.cells.events import read_header
from vopo.workspaces.cohort import gate_cohort

NAMESPACES = (
    'xmlns:gating="http://www.isac-net.org/std/Gating-ML/v2.0/gating" '
    'xmlns:transforms="http://www.isac-net.org/std/Gating-ML/v2.0/transformations" '
    'xmlns:data-type="http://www.isac-net.org/std/Gating-ML/v2.0/datatypes"'
)
CHANNELS = {"FSC-A": "", "SSC-A": "", "FITC-A": "CD3", "PE-A": "CD4", "530/30-A": "CD8", "Time": ""}
FSC, SSC, FITC, PE, CD8, TIME = range(6)
EVENTS = 2000


def events_of(seed=0, count=EVENTS):
    random = np.random.default_rng(seed)
    scatter = random.uniform(0, 1000, (count, 2))
    dyes = random.lognormal(7, 1.5, (count, 3)) + random.normal(0, 50, (count, 3))
    return np.column_stack([scatter, dyes, np.arange(count)]).astype(np.float32)


def write_events(path, seed=0, keywords=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    events = events_of(seed)
    write_fcs(path, events, CHANNELS, keywords)
    return events


def gate(folder, files, population, workspace="gates.wsp", **settings):
    settings = {"workspace": workspace, "population": population, "compensate": "auto", "transform": "auto"} | settings
    return gate_cohort({name: read_header(folder / name) for name in files}, settings, folder)


def members(folder, population, file="a.fcs", **settings):
    return gate(folder, [file], population, **settings).selections[file].population.members(read_header(folder / file))


def attributes(prefix, **values):
    return " ".join(f"{prefix}{name.replace('_', '-')}={quoteattr(str(value))}" for name, value in values.items())


def channel(name):
    return f"<data-type:fcs-dimension data-type:name={quoteattr(name)}/>"


def dimension(name, **settings):
    return f"<gating:dimension {attributes('gating:', **settings)}>{channel(name)}</gating:dimension>"


def vertices(points):
    coordinate = '<gating:coordinate data-type:value="{}"/>'.format
    return "".join(f"<gating:vertex>{coordinate(x)}{coordinate(y)}</gating:vertex>" for x, y in points)


def rectangle(name, inside=1, tint="#000000", **bounds):
    opening = f'<gating:RectangleGate eventsInside="{inside}" tint="{tint}">'
    return f"{opening}{dimension(name, **bounds)}</gating:RectangleGate>"


def polygon(x, y, points):
    return f'<gating:PolygonGate eventsInside="1">{dimension(x)}{dimension(y)}{vertices(points)}</gating:PolygonGate>'


def population(name, shape, *children, count=-1):
    inner = f'<Graph/><Gate gating:id="ID1">{shape}</Gate><Subpopulations>{"".join(children)}</Subpopulations>'
    return f'<Population name={quoteattr(name)} owningGroup="" count="{count}">{inner}</Population>'


def boolean(kind, name, *paths):
    dependents = "".join(f"<Dependent name={quoteattr(path)}/>" for path in paths)
    return f'<{kind} name="{name}" owningGroup="" count="-1"><Dependents>{dependents}</Dependents></{kind}>'


def axis(kind, name, more="", **parameters):
    parameter = f'<data-type:parameter data-type:name="{name}"/>'
    return f"<transforms:{kind} {attributes('transforms:', **parameters)} {more}>{parameter}</transforms:{kind}>"


def spillover(detectors, matrix, weighting="OLS"):
    rows = ""
    for dye, row in zip(detectors, matrix, strict=False):
        coefficients = "".join(
            f'<transforms:coefficient data-type:parameter="{detector}" transforms:value="{value}"/>'
            for detector, value in zip(detectors, row, strict=True)
        )
        rows += f'<transforms:spillover data-type:parameter="{dye}">{coefficients}</transforms:spillover>'
    kind = f'spectral="{int(len(matrix) < len(detectors))}" weightOptAlgorithmType="{weighting}"'
    return f'<transforms:spilloverMatrix {kind} prefix="Comp-" name="M" suffix="">{rows}</transforms:spilloverMatrix>'


def sample(location, *populations, axes="", matrix="", events=EVENTS, keywords=None):
    words = "".join(f'<Keyword name="{key}" value="{value}"/>' for key, value in (keywords or {}).items())
    return (
        f'<Sample><DataSet uri="file:/C:/My%20lab/{quote(location)}"/>{matrix}'
        f"<Transformations>{axes}</Transformations><Keywords>{words}</Keywords>"
        f'<SampleNode name="Tube" count="{events}"><Subpopulations>{"".join(populations)}</Subpopulations>'
        "</SampleNode></Sample>"
    )


def write_flowjo(path, *samples):
    path.write_text(
        f'<?xml version="1.0" encoding="UTF-8"?>\n <Workspace version="20.0" flowJoVersion="10.10.0" {NAMESPACES}>'
        f"<Groups/><SampleList>{''.join(samples)}</SampleList><LayoutEditor/></Workspace>",
        encoding="utf-8",
    )
    return path


def ml_gate(kind, key, *parts, parent=None):
    below = f' gating:parent_id="{parent}"' if parent else ""
    return f'<gating:{kind} gating:id="{key}"{below}>{"".join(parts)}</gating:{kind}>'


def ml_operator(operator, *keys, negated=()):
    references = "".join(
        f'<gating:gateReference gating:ref="{key}" gating:use-as-complement="{str(key in negated).lower()}"/>'
        for key in keys
    )
    return f"<gating:{operator}>{references}</gating:{operator}>"


def cytobank(**fields):
    inner = "".join(f"<{name}>{value}</{name}>" for name, value in fields.items())
    return f"<data-type:custom_info><cytobank>{inner}</cytobank></data-type:custom_info>"


def write_gating_ml(path, *parts):
    path.write_text(f"<gating:Gating-ML {NAMESPACES}>{''.join(parts)}</gating:Gating-ML>", encoding="utf-8")
    return path
