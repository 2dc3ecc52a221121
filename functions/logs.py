"""Log lines in Cloud Logging's JSON format."""

import json
import logging
import re
import sys
import traceback
from contextvars import ContextVar
from logging.handlers import WatchedFileHandler
from pathlib import Path
from typing import TextIO

from starlette.datastructures import Headers

from core.errors import SohriError

_access_log = logging.getLogger("sohri.access")

_TRACE_ID = re.compile(r"[0-9a-fA-F]{32}")
_trace_id: ContextVar[str | None] = ContextVar("trace_id", default=None)


def follow_trace(headers: Headers) -> None:
    found = _TRACE_ID.search(headers.get("x-cloud-trace-context") or headers.get("traceparent") or "")
    _trace_id.set(found[0] if found else None)


class JsonLines(logging.Formatter):
    def __init__(self, project: str | None) -> None:
        super().__init__()
        self._project = project

    def format(self, record: logging.LogRecord) -> str:
        line = {"severity": record.levelname, "message": record.getMessage(), **getattr(record, "fields", {})}
        if trace_id := _trace_id.get():
            trace = f"projects/{self._project}/traces/{trace_id}" if self._project else trace_id
            line["logging.googleapis.com/trace"] = trace
        if record.exc_info and (error := record.exc_info[1]):
            # Where it happened, but not the exception's own text, which may quote a user.
            frames = "".join(traceback.format_tb(error.__traceback__))
            line["stack_trace"] = f"Traceback (most recent call last):\n{frames}{type(error).__name__}"
        return json.dumps(line)


def log_as_json(project: str | None, level: str) -> None:
    logger = logging.getLogger("sohri")
    logger.handlers, logger.propagate = [_as_json(logging.StreamHandler(sys.stdout), project)], False
    logger.setLevel(level)


def keep_access_log(file: Path | None, stream: TextIO | None = None) -> None:
    """Its lines are written whatever the level of the others, and also to this file and stream."""
    try:
        handlers: list[logging.Handler] = [WatchedFileHandler(file, encoding="utf-8")] if file else []
    except OSError as error:
        raise SohriError("invalid_request", f"SOHRI_ACCESS_LOG cannot be written: {error.strerror}.") from None
    handlers += [logging.StreamHandler(stream)] if stream else []
    for outdated in _access_log.handlers:
        outdated.close()
    _access_log.handlers = [_as_json(handler, None) for handler in handlers]
    _access_log.setLevel(logging.INFO)


def switch_logs_back_on() -> None:
    """Under LOG_EXECUTION_ID, functions-framework disables every logger that exists once `main.py` is imported."""
    for logger in logging.root.manager.loggerDict.values():
        if isinstance(logger, logging.Logger) and logger.name.partition(".")[0] == "sohri":
            logger.disabled = False


def _as_json(handler: logging.Handler, project: str | None) -> logging.Handler:
    handler.setFormatter(JsonLines(project))
    return handler
