"""Call a Skillware skill: parameters on stdin, the result as JSON on stdout.

Arguments: the path of skill.py, the folder of the skillware package or "",
and the names of the skill's env_vars.
"""

from __future__ import annotations

import importlib.util
import inspect
import json
import os
import sys
import types
from typing import Any

BASE_MODULE = "skillware.core.base_skill"


class BaseSkill:
    """What a skill inherits where Skillware is not installed."""

    def __init__(self, config: dict[str, Any] | None = None) -> None:
        self.config = config or {}

    def credential(self, name: str) -> Any:
        return self.config.get(name) or os.environ.get(name)

    def validate_params(self, params: dict[str, Any]) -> bool:
        schema = getattr(self, "manifest", {}).get("parameters")
        if schema:
            importlib.import_module("jsonschema").validate(params, schema)
        return True


def load(name: str, path: str) -> types.ModuleType:
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise ImportError(f"cannot load {path}")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def base_class(framework: str) -> type:
    if framework:
        load("skillware", os.path.join(framework, "__init__.py"))
    elif importlib.util.find_spec("skillware") is None:
        for name in ("skillware", "skillware.core", BASE_MODULE):
            sys.modules[name] = types.ModuleType(name)
        vars(sys.modules[BASE_MODULE])["BaseSkill"] = BaseSkill
    base: type = importlib.import_module(BASE_MODULE).BaseSkill
    return base


def skill_class(path: str, framework: str) -> type:
    try:
        base = base_class(framework)
        module = load("skill_module", path)
    except ModuleNotFoundError as error:
        sys.exit(f"skillvisa: {error}; install the skill's requirements for {sys.executable}")
    found = {
        value
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, base) and value.__module__ == module.__name__
    }
    if len(found) != 1:
        sys.exit(f"skillvisa: skill.py must define one subclass of BaseSkill, and defines {len(found)}")
    return found.pop()


def main() -> None:
    path, framework, *variables = sys.argv[1:]
    del sys.argv[1:]
    parameters = json.loads(sys.stdin.buffer.read())
    # Whatever the skill prints goes to stderr, so that stdout is the result alone.
    with os.fdopen(os.dup(1), "w", encoding="ascii") as output:
        os.dup2(2, 1)
        skill = skill_class(path, framework)
        config = {name: os.environ[name] for name in variables if name in os.environ}
        instance = skill(config) if inspect.signature(skill).parameters else skill()
        result = instance.execute(parameters)
        if inspect.iscoroutine(result):
            result = importlib.import_module("asyncio").run(result)
        # JSON has no NaN or Infinity, which Python would write all the same.
        result = json.loads(json.dumps(result, default=str), parse_constant=lambda _: None)
        print(json.dumps(result, indent=2), file=output)


if __name__ == "__main__":
    main()
