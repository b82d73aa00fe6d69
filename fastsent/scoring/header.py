"""The model file's JSON header: what each version of it holds, and how that becomes `Contents`.

A released version's schema never changes. A new version gets a schema, and a step up from the one before.
"""

from typing import Any

import numpy as np

from ..features.labels import LABEL_TYPES, label_array
from ..features.options import TextOptions
from .contents import Contents, Evidence
from .decision import Decision
from .table import Table

Header = dict[str, Any]

# Each key's JSON type, or the schema of the object under it. `TextOptions` checks "text" itself.
_NUMBER = int | float
_SIZES_1 = {"slots": int, "width": int, "weights": int, "pilots": int}
_SIZES_2 = {**_SIZES_1, "keys": int, "frequencies": int}
_SHARED = {
    "about": dict,
    "classes": list,
    "label_type": str,
    "text": dict,
    "values": str,
    "normalises": bool,
    "intercepts": list,
    "known": list,
}
_DECISION = {"slope": _NUMBER, "offsets": list | None, "min_probability": _NUMBER, "multi_label": bool}
SCHEMAS: dict[int, dict[str, Any]] = {
    1: {**_SHARED, "sharpness": _NUMBER, "table": _SIZES_1},
    2: {**_SHARED, "decision": _DECISION, "class_sizes": list | None, "table": _SIZES_2},
}
NEWEST = max(SCHEMAS)


def read_header(header: Any, version: int) -> Header:
    """Check a header against its version's schema, and give it in the newest version's form."""
    _check(header, SCHEMAS[version], "header")
    return _from_version_1(header) if version == 1 else header


def _check(value: Any, schema: Any, name: str) -> None:
    """A key that is not in the schema is refused too: to ignore it might give wrong scores."""
    if not isinstance(value, dict if isinstance(schema, dict) else schema):
        raise ValueError(f"its {name} is of the wrong type")
    if isinstance(schema, dict):
        if odd := sorted(schema.keys() ^ value.keys()):
            raise ValueError(
                f"its {name} {'lacks' if odd[0] in schema else 'has the unknown key'} {odd[0]!r}"
            )
        for key, inner in schema.items():
            _check(value[key], inner, key)


def _from_version_1(header: Header) -> Header:
    decision = _decision_fields(Decision(header["sharpness"]))
    shared = {key: header[key] for key in _SHARED}
    sizes = {**header["table"], "keys": 0, "frequencies": 0}
    return {**shared, "decision": decision, "class_sizes": None, "table": sizes}


def _to_version_1(header: Header) -> Header:
    sizes = {key: header["table"][key] for key in _SIZES_1}
    shared = {key: header[key] for key in _SHARED}
    return {**shared, "sharpness": header["decision"]["slope"], "table": sizes}


def write_header(contents: Contents) -> tuple[Header, int]:
    """The header and its version. A model that came from format 1 stays in it, so older releases still open it."""
    table, evidence, classes = contents.table, contents.evidence, contents.classes.tolist()
    header = {
        "about": contents.about,
        "classes": classes,
        "label_type": next(name for name, kind in LABEL_TYPES.items() if isinstance(classes[0], kind)),
        "text": contents.text.to_json(),
        "values": contents.values,
        "normalises": contents.normalises,
        "intercepts": contents.intercepts.tolist(),
        "known": contents.known,
        "decision": _decision_fields(contents.decision),
        "class_sizes": None if evidence is None else evidence.class_sizes.tolist(),
        "table": {
            "slots": len(table.rows),
            "width": table.rows.shape[1],
            "weights": len(table.weights),
            "pilots": len(table.pilots),
            "keys": len(table.low_keys),
            "frequencies": 0 if evidence is None else len(evidence.frequencies),
        },
    }
    older = _to_version_1(header)
    return (older, 1) if _from_version_1(older) == header else (header, NEWEST)


def _decision_fields(decision: Decision) -> Header:
    return {
        "slope": decision.slope,
        "offsets": None if decision.offsets is None else decision.offsets.tolist(),
        "min_probability": decision.min_probability,
        "multi_label": decision.is_multi_label,
    }


def array_layout(header: Header) -> dict[str, tuple[type, tuple[int, ...]]]:
    """The type and shape of each array after a header of the newest version, in the file's order."""
    sizes = header["table"]
    if min(sizes.values()) < 0:
        raise ValueError("its table has an impossible size")
    return {
        "rows": (np.uint32, (sizes["slots"], sizes["width"])),
        "weights": (np.uint32, (sizes["weights"], 2)),
        "low_keys": (np.uint32, (sizes["keys"],)),
        "pilots": (np.uint16, (sizes["pilots"],)),
        "frequencies": (np.uint16, (sizes["frequencies"],)),
    }


def arrays_of(contents: Contents) -> list[np.ndarray]:
    """In the order of `array_layout`."""
    table, evidence = contents.table, contents.evidence
    frequencies = np.empty(0, np.uint16) if evidence is None else evidence.frequencies
    return [table.rows, table.weights, table.low_keys, table.pilots, frequencies]


def contents_of(header: Header, arrays: dict[str, np.ndarray]) -> Contents:
    """From a header of the newest version, and the arrays that `array_layout` names."""
    if any(type(label) is not LABEL_TYPES[header["label_type"]] for label in header["classes"]):
        raise ValueError("its labels are not all of one type")
    decision, (share, slack) = header["decision"], header["known"]
    evidence = None
    if header["class_sizes"] is not None:
        evidence = Evidence(np.array(header["class_sizes"], np.int64), arrays["frequencies"])
    return Contents(
        classes=label_array(header["classes"]),
        text=TextOptions.from_json(header["text"]),
        values=header["values"],
        normalises=header["normalises"],
        intercepts=np.array(header["intercepts"], np.float64),
        decision=Decision(
            decision["slope"], decision["offsets"], decision["min_probability"], decision["multi_label"]
        ),
        known=(float(share), float(slack)),
        table=Table(arrays["pilots"], arrays["rows"], arrays["weights"], arrays["low_keys"]),
        about=header["about"],
        evidence=evidence,
    )
