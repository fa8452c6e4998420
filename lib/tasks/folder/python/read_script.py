"""Prints the settings that are written out in a ShinkaEvolve launch script. The script is parsed, never run."""

from __future__ import annotations

import ast
import json
import sys
from typing import Any

SECTIONS = {"EvolutionConfig": "evo_config", "DatabaseConfig": "db_config", "JobConfig": "job_config"}
COMPUTED = {"computed": True}
LONGEST_TEXT = 1_000_000


def value_of(node: ast.AST, names: dict[str, Any]) -> Any:
    """The value of a literal, or of names and texts that are made of literals. Raises for anything else."""
    if isinstance(node, ast.Name):
        return names[node.id]
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "dict" and not node.args:
        return keywords_of(node, names)
    if isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "strip" and not node.args:
        return value_of(node.func.value, names).strip()
    if isinstance(node, ast.JoinedStr):
        return joined([str(value_of(part, names)) for part in node.values])
    if isinstance(node, ast.FormattedValue) and node.format_spec is None:
        return value_of(node.value, names)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return joined([value_of(node.left, names), value_of(node.right, names)])
    return ast.literal_eval(node)


def joined(texts: list[str]) -> str:
    if sum(map(len, texts)) > LONGEST_TEXT:
        raise ValueError("too long")
    return "".join(texts)


def known(node: ast.AST, names: dict[str, Any]) -> Any:
    try:
        return value_of(node, names)
    except (AttributeError, KeyError, TypeError, ValueError):
        return COMPUTED


def keywords_of(call: ast.Call, names: dict[str, Any]) -> dict[str, Any]:
    found = {}
    for keyword in call.keywords:
        value = known(keyword.value, names)
        if keyword.arg:
            found[keyword.arg] = value
        elif isinstance(value, dict) and value is not COMPUTED:
            found.update(value)
    return found


def read(source: str) -> dict[str, Any]:
    names: dict[str, Any] = {}
    settings: dict[str, dict[str, Any]] = {section: {} for section in SECTIONS.values()}
    mentioned = []
    placed = [node for node in ast.walk(ast.parse(source)) if hasattr(node, "lineno")]
    for node in sorted(placed, key=lambda node: (node.lineno, node.col_offset)):
        if isinstance(node, ast.Constant) and str(node.value).endswith((".yaml", ".yml")):
            mentioned.append(node.value)
        if isinstance(node, ast.Call):
            callee = getattr(node.func, "id", None) or getattr(node.func, "attr", "")
            for ending, section in SECTIONS.items():
                if callee.endswith(ending):
                    settings[section].update(keywords_of(node, names))
        if isinstance(node, (ast.Assign, ast.AnnAssign)) and node.value:
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            value = known(node.value, names)
            if isinstance(target, ast.Name) and value is COMPUTED:
                names.pop(target.id, None)
            elif isinstance(target, ast.Name):
                names[target.id] = value
            elif any(getattr(part, "value", None) == "task_sys_msg" for part in ast.walk(target)):
                settings["evo_config"]["task_sys_msg"] = value

    computed = [f"{name}.{key}" for name, section in settings.items() for key in section if section[key] is COMPUTED]
    literal = {name: {k: v for k, v in section.items() if v is not COMPUTED} for name, section in settings.items()}
    return {"settings": literal, "computed": computed, "mentioned": mentioned}


if __name__ == "__main__":
    print(json.dumps(read(sys.stdin.buffer.read().decode()), default=str))
