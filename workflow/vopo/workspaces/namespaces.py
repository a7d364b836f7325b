"""The XML namespaces of Gating-ML 2.0, which FlowJo uses too."""

NAMESPACES = {
    "gating": "http://www.isac-net.org/std/Gating-ML/v2.0/gating",
    "transforms": "http://www.isac-net.org/std/Gating-ML/v2.0/transformations",
    "data-type": "http://www.isac-net.org/std/Gating-ML/v2.0/datatypes",
}
GATING, TRANSFORMS, DATA = (f"{{{address}}}" for address in NAMESPACES.values())
