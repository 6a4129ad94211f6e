"""Makes Skillware's SkillLoader.load_skill ask skillvisa before any of a skill's code runs.

`skillvisa hook install skillware` writes this file, and a .pth file that calls install() when
Python starts. Until Skillware's loader is imported, it only waits; so what it needs is imported late.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import CodeType, ModuleType
    from typing import Any

__all__ = ["GateError", "SkillDenied", "SkillRefused", "install"]

_LOADER_MODULE = "skillware.core.loader"
_TIMEOUT_SECONDS = 30

# For each admitted folder, the SHA-256 of every file that was judged.
_admitted: dict[str, dict[str, str]] = {}


class SkillRefused(ImportError):
    """The skill was not loaded."""


class SkillDenied(SkillRefused):
    """Policy denies the skill, or one of its files is not the one that was judged."""


class GateError(SkillRefused):
    """skillvisa gave no decision."""


def install(command: Sequence[str]) -> None:
    """Guard the loader, now or when it is imported. command starts `skillvisa hook skillware`."""
    if any(isinstance(finder, _LoaderWatch) for finder in sys.meta_path):
        return
    sys.meta_path.insert(0, _LoaderWatch(command))
    if _LOADER_MODULE in sys.modules:
        _guard_loader(sys.modules[_LOADER_MODULE], command)


class _LoaderWatch:
    """An import finder that guards Skillware's loader as soon as its module has run."""

    def __init__(self, command: Sequence[str]) -> None:
        self._command = command

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != _LOADER_MODULE:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                guarding: Any = _GuardingLoader(spec.loader, self._command)
                spec.loader = guarding
                return spec
        return None


class _GuardingLoader:
    def __init__(self, loader: Any, command: Sequence[str]) -> None:
        self._loader = loader
        self._command = command

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        self._loader.exec_module(module)
        _guard_loader(module, self._command)


def _guard_loader(module: ModuleType, command: Sequence[str]) -> None:
    import functools

    try:
        load = module.SkillLoader.load_skill
        resolve = module.SkillLoader._resolve_skill_path
    except AttributeError as error:
        raise GateError(f"skillvisa cannot guard this release of Skillware: {error}") from error
    # Skillware's bundled skills lie beside its package.
    packages = os.path.dirname(os.path.realpath(sys.modules["skillware"].__path__[0]))

    @functools.wraps(load)
    def load_skill(skill_path: str, *args: Any, **options: Any) -> Any:
        folder = os.path.realpath(resolve(skill_path))
        files = _ask(command, folder, packages)
        if not _admitted:
            _guard_imports()
        _admitted[folder] = files
        # The loader strips its argument; the separator keeps a trailing space in the folder's name.
        return load(folder + os.sep, *args, **options)

    module.SkillLoader.load_skill = staticmethod(load_skill)


def _ask(command: Sequence[str], folder: str, packages: str) -> dict[str, str]:
    """Return the judged files of an allowed skill, or raise."""
    import json
    import subprocess

    # This interpreter's search path tells skillvisa what is installed, activated or not.
    search_path = os.pathsep.join([packages, *(entry for entry in sys.path if entry and isinstance(entry, str))])
    try:
        done = subprocess.run(
            command,
            input=json.dumps({"path": folder, "cwd": os.getcwd()}).encode(),
            env={**os.environ, "PYTHONPATH": search_path},
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise GateError(
            f"skillvisa could not be asked about {folder}: {error}. "
            "If it has moved, run `skillvisa hook install skillware` again."
        ) from error
    try:
        answer = json.loads(done.stdout)
        if done.returncode == 0 and answer["allow"] is True:
            return dict(answer["files"])
        if done.returncode == 0:
            raise SkillDenied(answer["reason"], path=folder)
    except (ValueError, KeyError, TypeError):
        pass
    said = done.stderr.decode(errors="replace").strip()
    raise GateError(said or f"skillvisa gave no answer (exit code {done.returncode})", path=folder)


def _judged_content(path: str) -> bytes | None:
    """Read a file of an admitted skill, or raise if it changed. For any other file, return None."""
    import hashlib

    # The name as given catches a link planted in the skill; the real one, a link that leads into it.
    for name in (os.path.abspath(path), os.path.realpath(path)):
        holders = [folder for folder in tuple(_admitted) if name.startswith(folder + os.sep)]
        if not holders:
            continue
        with open(path, "rb") as file:
            content = file.read()
        folder = max(holders, key=len)
        judged = _admitted[folder].get(name[len(folder) + 1 :].replace(os.sep, "/"))
        if judged != hashlib.sha256(content).hexdigest():
            raise SkillDenied(f"{name} is not a file that skillvisa judged; load the skill again", path=folder)
        return content
    return None


def _guard_imports() -> None:
    """Make each import from an admitted skill, however late, run the judged bytes."""
    import hashlib  # noqa: F401  Imported first, as _judged_content runs inside every later import.
    from importlib import machinery

    source: Any = machinery.SourceFileLoader
    get_code = source.get_code

    def compile_judged(loader: Any, name: str) -> CodeType | None:
        content = _judged_content(loader.path)
        # Python would run a cache file in place of the source, and the digest leaves those out.
        code: CodeType | None = (
            get_code(loader, name) if content is None else loader.source_to_code(content, loader.path)
        )
        return code

    def verify_before(loader_class: Any, method: str) -> None:
        original = getattr(loader_class, method)

        def verified(loader: Any, *args: Any) -> Any:
            _judged_content(loader.path)
            return original(loader, *args)

        setattr(loader_class, method, verified)

    source.get_code = compile_judged
    verify_before(machinery.SourcelessFileLoader, "get_code")
    verify_before(machinery.ExtensionFileLoader, "create_module")
