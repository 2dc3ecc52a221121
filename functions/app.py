"""The ASGI app of one HTTP function."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from msgspec.structs import replace
from starlette.background import BackgroundTask
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from core.errors import SohriError
from core.service import BACKEND, Caller, Service
from core.settings import listed
from functions.callers import Doorkeeper
from functions.errors import logged, response_to
from functions.logs import follow_trace
from functions.requests import Call
from functions.routes import ABOUT, AT_ROOT, ENDPOINTS, MESSAGE, NEW_SESSION, SWEEP, Endpoint, Target

_CARE_PATHS = ("/v1/users", "/v1/attempts", "/v1/reports", "/v1/alerts", "/v1/today")
_REQUEST_HEADERS = ("Authorization", "Content-Type", "X-API-Key", "X-Firebase-AppCheck")


def build_app(target: Target, service: Service, doorkeeper: Doorkeeper) -> ASGIApp:
    app: ASGIApp = _Function(target, service, doorkeeper)
    if origins := listed(service.settings.sohri_cors_origins):
        methods = ("GET", "POST", "PUT", "DELETE")
        app = CORSMiddleware(app, origins, methods, _REQUEST_HEADERS, expose_headers=["Retry-After"])
    return app


class _Function:
    def __init__(self, target: Target, service: Service, doorkeeper: Doorkeeper) -> None:
        self._target = target
        self._service = service
        self._doorkeeper = doorkeeper
        self._router = Router(self._routes(ENDPOINTS), redirect_slashes=False)
        self._own_names = {target, service.settings.k_service}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Routing goes by the path as it was sent, or an id with an escaped slash would select another route.
        path = scope["raw_path"].partition(b"?")[0].decode("latin-1")
        first, _, rest = path[1:].partition("/")
        # A cloudfunctions.net address may put the function's name in front.
        path = f"/{rest}" if first in self._own_names else path
        scope = {**scope, "path": path, "root_path": "", "path_params": {}, "app": self}
        try:
            if self._doorkeeper.is_shut and (scope["method"], path) != (ABOUT.method, ABOUT.path):
                raise SohriError("unauthenticated", "This deployment has no way to check callers yet.")
            await self._router_for(path)(scope, receive, send)
        except HTTPException as refusal:
            await self._no_such_route(refusal)(scope, receive, send)
        except SohriError as error:
            await response_to(error)(scope, receive, send)

    def _router_for(self, path: str) -> Router:
        if path.startswith("/console") and self._target in ("api", "session"):
            return self._console
        if path.startswith("/playground") and self._target == "api" and self._doorkeeper.is_open:
            return self._playground
        return self._with_care if path.startswith(_CARE_PATHS) else self._router

    @cached_property
    def _console(self) -> Router:
        from functions.console import console_routes

        return Router(console_routes(self._service, self._doorkeeper), redirect_slashes=False)

    @cached_property
    def _playground(self) -> Router:
        from functions.playground import playground_routes

        return Router(playground_routes(self._service), redirect_slashes=False)

    @cached_property
    def _with_care(self) -> Router:
        from functions.care_routes import CARE_ENDPOINTS

        return Router(self._routes((*ENDPOINTS, *CARE_ENDPOINTS)), redirect_slashes=False)

    def _routes(self, endpoints: Sequence[Endpoint]) -> list[BaseRoute]:
        served = [each for each in endpoints if self._target == "api" or each.target in (None, self._target)]
        if self._target in AT_ROOT:
            served.append(replace(AT_ROOT[self._target], path="/"))
        by_path: dict[str, dict[str, Endpoint]] = defaultdict(dict)
        for endpoint in served:
            by_path[endpoint.path][endpoint.method] = endpoint
        routes = [self._route(path, methods) for path, methods in by_path.items()]
        return [*routes, Route("/openapi.json", _openapi)]

    def _route(self, path: str, by_method: dict[str, Endpoint]) -> Route:
        async def serve(request: Request) -> Response:
            follow_trace(request.headers)
            try:
                return await self._serve(by_method.get(request.method) or by_method["GET"], request)
            except Exception as error:
                return response_to(logged(error))

        return Route(path, serve, methods=list(by_method))

    async def _serve(self, endpoint: Endpoint, request: Request) -> Response:
        try:
            caller = await self._caller(endpoint, request)
        except SohriError as refusal:
            if endpoint.handler is MESSAGE.handler:
                await Call(request, BACKEND, self._service).add_safety(refusal, is_permitted=False)
            raise
        answer = await endpoint.handler(Call(request, caller, self._service))
        if isinstance(answer, Response):
            return answer
        # This process will get the first message too. The model's SDK loads while the opening is spoken.
        after = BackgroundTask(self._warm) if endpoint is NEW_SESSION and self._target == "api" else None
        headers = {"Cache-Control": "no-store"}
        return Response(answer.model_dump_json(), endpoint.status, headers, "application/json", after)

    async def _warm(self) -> None:
        """Async, or Starlette would call it in a thread that has no event loop."""
        self._service.warm()

    async def _caller(self, endpoint: Endpoint, request: Request) -> Caller:
        # The scheduler cannot send a key without that key lying in Terraform's state. IAM has checked it instead.
        is_scheduled = endpoint is SWEEP and self._target == "admin" and self._service.settings.sohri_sweep_behind_iam
        if endpoint.target is None or is_scheduled:
            return BACKEND
        caller = await self._doorkeeper.caller(request.headers)
        if endpoint.target == "admin":
            caller.must_be_backend("this route")
        caller.must_have(*endpoint.needs)
        return caller

    def _no_such_route(self, refusal: HTTPException) -> Response:
        if refusal.status_code == 404:
            return response_to(SohriError("not_found", f"The function `{self._target}` has no such route."))
        response = response_to(SohriError("method_not_allowed", "This route does not take that method here."))
        response.headers.update(refusal.headers or {})
        return response


async def _openapi(request: Request) -> Response:
    from functions.openapi import document

    return JSONResponse(document())
