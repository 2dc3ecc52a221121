"""The cloud store. Each call is one RPC. A commit is never sent again: only the caller knows if that is safe."""

import asyncio
from collections.abc import AsyncIterable, Callable, Sequence
from datetime import UTC
from urllib.parse import urlencode

import google.auth
from google.api_core.grpc_helpers_async import create_channel
from google.auth.exceptions import GoogleAuthError
from google.cloud.firestore_v1.types import firestore as types
from grpc import StatusCode, aio

from core.adapters import firestore_messages as messages
from core.adapters.firestore_messages import Proto
from core.errors import Conflict, StoreUnavailable
from core.ports import ABSENT, Collection, Delete, Key, Listing, Overdue, SetLease, Snapshot, Stored, Write

TIMEOUT_S = 3.0
# gRPC takes a moment to drop a dead connection, and a repeat that comes at once can be sent down it again.
READ_PAUSES_S = (0, 0.02, 0.1)
EMULATOR_PROJECT = "demo-sohri"
HOST = "firestore.googleapis.com"
ENDPOINT = f"{HOST}:443"
SCOPES = ("https://www.googleapis.com/auth/cloud-platform", "https://www.googleapis.com/auth/datastore")
SERVICE = "/google.firestore.v1.Firestore"
CHANNEL_OPTIONS = (
    ("grpc.max_receive_message_length", -1),
    # By default the pause between attempts grows to two minutes, and an outage would last that much longer.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.keepalive_time_ms", 30_000),
)
CLOCK_KEY = Key("counters", "clock")
"""Never written. Firestore tells its time only beside a document, so a read of no keys asks for this one."""


class Connection:
    """The three RPCs that Sohri makes, on one channel."""

    def __init__(self, channel: aio.Channel, database: str, *headers: tuple[str, str]) -> None:
        self.channel = channel
        self.database = database
        common = (("google-cloud-resource-prefix", database), *headers)
        # Google routes a call by the request's own field, which a query names differently.
        self.metadata = (*common, _routing(database=database))
        self.query_metadata = (*common, _routing(parent=f"{database}/documents"))
        self.read = channel.unary_stream(
            f"{SERVICE}/BatchGetDocuments",
            messages.ReadRequest.SerializeToString,
            types.BatchGetDocumentsResponse.pb().FromString,
        )
        self.commit = channel.unary_unary(
            f"{SERVICE}/Commit", messages.CommitRequest.SerializeToString, types.CommitResponse.pb().FromString
        )
        self.query = channel.unary_stream(
            f"{SERVICE}/RunQuery", messages.QueryRequest.SerializeToString, types.RunQueryResponse.pb().FromString
        )


class FirestoreStore:
    def __init__(self, project: str | None, database: str, emulator_host: str | None) -> None:
        self._project = project
        self._database = database
        self._emulator_host = emulator_host
        self._connection: Connection | None = None
        self._connecting = asyncio.Lock()

    async def read(self, *keys: Key) -> Snapshot:
        rpc = await self._connected()
        names = {key: messages.document_name(rpc.database, key) for key in keys or [CLOCK_KEY]}
        request = messages.ReadRequest(database=rpc.database, documents=names.values())
        replies = await _replies(rpc.read, request, rpc.metadata)
        if len(replies) < len(names):
            raise StoreUnavailable
        documents = {reply.found.name: reply.found for reply in replies if reply.HasField("found")}
        found = [
            messages.stored(key.collection, documents[names[key]]) if names[key] in documents else None for key in keys
        ]
        return Snapshot(found, replies[-1].read_time.ToDatetime(UTC))

    async def commit(self, *writes: Write) -> str:
        if not writes:
            return ABSENT
        if any(isinstance(write, SetLease) and write.if_version == ABSENT for write in writes):
            raise Conflict  # Firestore would make a document that is a lease and nothing else.
        rpc = await self._connected()
        request = messages.commit_request(rpc.database, writes)
        try:
            reply = await rpc.commit(request, timeout=TIMEOUT_S, metadata=rpc.metadata)
        except aio.AioRpcError as error:
            if _lost_race(error) and any(write.if_version is not None for write in writes):
                raise Conflict from error
            raise _failure(error) from error
        # Not the commit's time: a write that changes nothing leaves the document's own time as it was.
        return ABSENT if isinstance(writes[0], Delete) else messages.version_of(reply.write_results[0].update_time)

    async def find(self, query: Listing | Overdue) -> list[Stored]:
        rpc = await self._connected()
        return await _run_query(rpc, query.collection, messages.find_request(rpc.database, query))

    async def nearest(self, collection: Collection, user: str, vector: Sequence[float], limit: int) -> list[Stored]:
        rpc = await self._connected()
        request = messages.nearest_request(rpc.database, collection, user, vector, limit)
        return await _run_query(rpc, collection, request)

    async def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            await connection.channel.close(TIMEOUT_S)

    async def _connected(self) -> Connection:
        async with self._connecting:
            if not self._connection:
                host = self._emulator_host
                self._connection = self._connect_to_emulator(host) if host else await self._connect_to_google()
            return self._connection

    def _connect_to_emulator(self, host: str) -> Connection:
        channel = aio.insecure_channel(host, (*CHANNEL_OPTIONS, ("grpc.enable_http_proxy", 0)))
        database = f"projects/{self._project or EMULATOR_PROJECT}/databases/{self._database}"
        # As in Google's SDKs: this word tells the emulator that a server calls, to which security rules do not apply.
        return Connection(channel, database, ("authorization", "Bearer owner"))

    async def _connect_to_google(self) -> Connection:
        try:
            async with asyncio.timeout(TIMEOUT_S):
                credentials, default_project = await asyncio.to_thread(google.auth.default)
        except (GoogleAuthError, TimeoutError) as error:
            raise StoreUnavailable("Firestore needs Google credentials, and none were found.") from error
        project = self._project or default_project
        if not project:
            raise StoreUnavailable("Firestore needs a project. Set GOOGLE_CLOUD_PROJECT.")
        channel = create_channel(
            ENDPOINT, credentials, default_scopes=SCOPES, default_host=HOST, options=CHANNEL_OPTIONS
        )
        return Connection(channel, f"projects/{project}/databases/{self._database}")


def _routing(**field: str) -> tuple[str, str]:
    return "x-goog-request-params", urlencode(field, safe="/")


async def _replies(call: Callable[..., AsyncIterable[Proto]], request: Proto, metadata: object) -> list[Proto]:
    """A read is repeated within its time, since a connection that lay idle may turn out to be closed."""
    now = asyncio.get_running_loop().time
    give_up_at, pauses = now() + TIMEOUT_S, list(READ_PAUSES_S)
    while True:
        try:
            return [reply async for reply in call(request, timeout=give_up_at - now(), metadata=metadata)]
        except aio.AioRpcError as error:
            if not (pauses and error.code() in (StatusCode.UNAVAILABLE, StatusCode.INTERNAL)):
                raise _failure(error) from error
            await asyncio.sleep(pauses.pop(0))


async def _run_query(rpc: Connection, collection: Collection, request: Proto) -> list[Stored]:
    replies = await _replies(rpc.query, request, rpc.query_metadata)
    return [messages.stored(collection, reply.document) for reply in replies if reply.HasField("document")]


def _lost_race(error: aio.AioRpcError) -> bool:
    if error.code() == StatusCode.NOT_FOUND:
        # Only the words tell "No document to update" from a database that does not exist.
        return "to update" in (error.details() or "")
    return error.code() in (StatusCode.FAILED_PRECONDITION, StatusCode.ALREADY_EXISTS, StatusCode.ABORTED)


def _failure(error: aio.AioRpcError) -> Exception:
    match error.code():
        case StatusCode.INVALID_ARGUMENT:
            return ValueError(f"Firestore refused the request: {error.details()}")
        case StatusCode.NOT_FOUND:
            return StoreUnavailable("The Firestore database does not exist. Check SOHRI_FIRESTORE_DATABASE.")
        case StatusCode.PERMISSION_DENIED | StatusCode.UNAUTHENTICATED:
            return StoreUnavailable("Firestore refused these credentials. They need the role roles/datastore.user.")
        case StatusCode.FAILED_PRECONDITION:
            return StoreUnavailable("Firestore lacks an index for this query, or is not in Native mode.")
        case code:
            return StoreUnavailable(f"Firestore did not answer ({code.name}). Send the same request again.")
