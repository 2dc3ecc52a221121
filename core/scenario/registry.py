"""Scenario files by slug: the `SOHRI_SCENARIOS` folder first, then the bundled ones."""

from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from core.base import composed
from core.errors import SohriError, refusal_of
from core.scenario.documents import BrokenJson, TooDeep, parse_json
from core.scenario.includes import BUNDLED as BUNDLED
from core.scenario.models import Scenario
from core.scenario.validation import Report, validate_bytes

Stamp = tuple[int, int]


class _File(Struct):
    stamp: Stamp
    data: bytes
    slug: str | None
    is_schema: bool
    includes: list[object]
    report: Report | None = None
    included: dict[Path, Stamp | None] = {}


class Registry:
    """A file is read again once it has changed, and validated only when it is asked for."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._files: dict[Path, _File] = {}

    def paths(self) -> dict[str, Path]:
        return {slug: files[-1] for slug, files in self.claims().items()}

    def claims(self) -> dict[str, list[Path]]:
        """Every file that has each slug. The last is the one in use."""
        files = {}
        for path in sorted(filter(Path.is_file, self._folder.glob("[!.]*.json"))) if self._folder else []:
            # An editor may remove a file for a moment while it saves.
            with suppress(FileNotFoundError):
                files[path] = self._read(path)
        # Beside their scenarios, authors keep the editor's JSON Schema and the parts that they include.
        included = [name for file in files.values() for name in file.includes]
        own = [
            (file.slug or path.stem, path)
            for path, file in files.items()
            if file.slug or not (file.is_schema or path.name in included)
        ]
        found = {path.stem: [path] for path in sorted(BUNDLED.glob("*.json"))}
        # Of two files with one slug, the one named after it wins: the other is most likely a copy.
        for slug, path in sorted(own, key=lambda each: each[1].stem == each[0]):
            found.setdefault(slug, []).append(path)
        return found

    def report(self, path: Path) -> Report:
        file = self._read(path)
        if file.report is None or any(_stamp_if_any(each) != stamp for each, stamp in file.included.items()):
            read: list[Path] = []
            file.report = validate_bytes(file.data, path.parent, read)
            file.included = {each: _stamp_if_any(each) for each in read}
        return file.report

    def get(self, slug: str) -> Scenario:
        return accepted(self.report(self.path(slug)))

    def path(self, slug: str) -> Path:
        paths = self.paths()
        if slug not in paths:
            message = f"There is no scenario {slug!r}. There are: {', '.join(paths)}."
            raise refusal_of("/scenario", "unknown_scenario", message)
        return paths[slug]

    def _read(self, path: Path) -> _File:
        stamp = _stamp(path)
        if path not in self._files or self._files[path].stamp != stamp:
            data = path.read_bytes()
            self._files[path] = _file_of(stamp, data)
        return self._files[path]


def accepted(report: Report) -> Scenario:
    if report.scenario is None or not report.valid:
        first = report.errors[0]
        summary = f"The scenario has {len(report.errors)} error(s). The first, at {first.path or '/'}: {first.message}"
        raise SohriError("invalid_scenario", summary, [problem.model_dump() for problem in report.errors])
    return report.scenario


def _stamp(path: Path) -> Stamp:
    status = path.stat()
    return status.st_mtime_ns, status.st_size


def _stamp_if_any(path: Path) -> Stamp | None:
    try:
        return _stamp(path)
    except (OSError, ValueError):
        return None


def _file_of(stamp: Stamp, data: bytes) -> _File:
    try:
        document = parse_json(data).value
    except (BrokenJson, TooDeep):
        document = None
    keys = document if isinstance(document, dict) else {}
    slug, includes = keys.get("slug"), keys.get("include")
    return _File(
        stamp,
        data,
        slug=composed(slug) if isinstance(slug, str) else None,
        is_schema="//json-schema.org/" in str(keys.get("$schema")),
        includes=includes if isinstance(includes, list) else [],
    )
