"""Every route, and the function that serves it. `api` serves them all."""

from collections.abc import Awaitable, Callable
from typing import Literal

from msgspec import Struct
from pydantic import BaseModel
from starlette.responses import Response

from core import api
from core.service.callers import Permission
from functions import catalog_handlers as catalog
from functions import handlers
from functions.requests import Call, ReviewQuery, SessionsQuery, TurnsQuery

Target = Literal["session", "message", "admin", "api"]

CONVERSE: tuple[Permission, ...] = ("converse",)
READ: tuple[Permission, ...] = ("read",)
EXPORT: tuple[Permission, ...] = ("export",)
ERASE: tuple[Permission, ...] = ("erase",)
AUTHOR: tuple[Permission, ...] = ("author",)
OPERATE: tuple[Permission, ...] = ("operate",)


class Endpoint(Struct, frozen=True):
    target: Target | None
    """None: every function serves it, to anyone. Only a backend may call those of `admin`."""
    method: str
    path: str
    handler: Callable[[Call], Awaitable[BaseModel | Response]]
    needs: tuple[Permission, ...]
    """The caller must have one of these."""
    body: type[BaseModel] | None = None
    query: type[BaseModel] | None = None
    status: int = 200


ABOUT = Endpoint(None, "GET", "/", handlers.about, ())
NEW_SESSION = Endpoint("session", "POST", "/v1/session", handlers.create_session, CONVERSE, api.NewSession, status=201)
MESSAGE = Endpoint("message", "POST", "/v1/message", handlers.send_message, CONVERSE, api.NewMessage)
SWEEP = Endpoint("admin", "POST", "/v1/sweep", handlers.sweep, OPERATE)
AT_ROOT = {"session": NEW_SESSION, "message": MESSAGE}

ENDPOINTS = (
    ABOUT,
    MESSAGE,
    NEW_SESSION,
    Endpoint(
        "admin", "POST", "/v1/session/json", handlers.create_inline_session, CONVERSE, api.NewInlineSession, status=201
    ),
    Endpoint(
        "admin",
        "POST",
        "/v1/session/validate",
        handlers.validate_scenario,
        AUTHOR + CONVERSE + READ,
        api.ScenarioToCheck,
    ),
    Endpoint("session", "GET", "/v1/session/{session_id}", handlers.get_session, CONVERSE + READ),
    Endpoint("session", "DELETE", "/v1/session/{session_id}", handlers.delete_session, CONVERSE + ERASE),
    Endpoint(
        "session", "GET", "/v1/session/{session_id}/turns", handlers.list_turns, CONVERSE + READ, query=TurnsQuery
    ),
    Endpoint("session", "POST", "/v1/session/{session_id}/end", handlers.end_session, CONVERSE),
    Endpoint("session", "DELETE", "/v1/users/{user_id}", handlers.erase_user, ERASE),
    Endpoint("session", "GET", "/v1/users/{user_id}/export", handlers.export_user, EXPORT),
    Endpoint("session", "GET", "/v1/users/{user_id}/sessions", handlers.list_user_sessions, READ, query=SessionsQuery),
    Endpoint("session", "GET", "/v1/users/{user_id}/memories", handlers.list_memories, READ),
    Endpoint("session", "DELETE", "/v1/users/{user_id}/memories", handlers.erase_memories, ERASE),
    Endpoint("admin", "GET", "/v1/scenarios", catalog.list_scenarios, AUTHOR + CONVERSE + READ),
    Endpoint("admin", "GET", "/v1/scenarios/{slug}", catalog.get_scenario, AUTHOR),
    Endpoint(
        "admin",
        "PUT",
        "/v1/scenarios/{slug}",
        catalog.publish_scenario,
        AUTHOR,
        api.ScenarioToCheck,
        catalog.PublishQuery,
    ),
    Endpoint("admin", "GET", "/v1/scenarios/{slug}/versions", catalog.list_versions, AUTHOR, query=SessionsQuery),
    Endpoint("admin", "POST", "/v1/scenarios/{slug}/rollback", catalog.roll_back_scenario, AUTHOR),
    Endpoint("admin", "GET", "/v1/review", handlers.list_review_items, AUTHOR, query=ReviewQuery),
    Endpoint("admin", "POST", "/v1/review/{item_id}/accept", handlers.accept_review_item, AUTHOR, api.Acceptance),
    Endpoint("admin", "DELETE", "/v1/review/{item_id}", handlers.dismiss_review_item, AUTHOR),
    SWEEP,
)
