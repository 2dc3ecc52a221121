from datetime import UTC, datetime

import grpc
import pytest
from google.auth.credentials import AnonymousCredentials
from google.auth.exceptions import DefaultCredentialsError
from google.cloud.firestore import AsyncClient
from google.cloud.firestore_v1.services.firestore.transports import FirestoreTransport
from google.cloud.firestore_v1.vector import Vector
from grpc import StatusCode

from core.adapters.firestore import HOST, SCOPES, FirestoreStore
from core.errors import Conflict, StoreUnavailable
from core.ports import ABSENT, Key, Listing, Put, Record, SetLease
from tests.support.loopback import free_port

KEY = Key("memories", "a")
NOON = datetime(2026, 12, 25, 12, tzinfo=UTC)

on_the_emulator = pytest.mark.parametrize("store_env", ["firestore"], indirect=True)


@pytest.fixture(autouse=True)
def no_default_credentials(monkeypatch):
    def refuse(*args, **kwargs):
        raise DefaultCredentialsError

    monkeypatch.setattr("google.auth.default", refuse)


class Refuser(grpc.GenericRpcHandler):
    """Answers every RPC with one error, for those that Google sends and the emulator never does."""

    def __init__(self):
        self.status = (StatusCode.UNAVAILABLE, "")
        self.calls = []
        self.routes = []
        self.store = None

    def service(self, call):
        async def refuse(request, context):
            await context.abort(*self.status)

        self.calls.append(call.method.rpartition("/")[2])
        self.routes.append(dict(call.invocation_metadata)["x-goog-request-params"])
        return grpc.unary_unary_rpc_method_handler(refuse)


@pytest.fixture
async def refuser():
    refuser = Refuser()
    server = grpc.aio.server(handlers=[refuser])
    refuser.store = FirestoreStore(None, "(default)", f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}")
    await server.start()
    yield refuser
    await refuser.store.close()
    await server.stop(None)


@on_the_emulator
async def test_googles_sdk_sees_the_documented_layout(store, store_env, monkeypatch):
    monkeypatch.setenv("FIRESTORE_EMULATOR_HOST", store_env["FIRESTORE_EMULATOR_HOST"])
    document = AsyncClient(store_env["GOOGLE_CLOUD_PROJECT"], AnonymousCredentials()).document("memories/a")
    await store.commit(SetLease(KEY, "t", await store.commit(Put(Record(KEY, "b", "g", "u", 2, NOON, NOON, [1.0])))))
    assert (await document.get()).to_dict() == {
        "body": "b",
        "group": "g",
        "user": "u",
        "rank": 2,
        "due_at": NOON,
        "expires_at": NOON,
        "vector": Vector([1.0]),
        "lease": "t",
    }
    await store.commit(Put(Record(KEY, "b")))
    assert (await document.get()).to_dict() == {"body": "b", "rank": 0}


@on_the_emulator
async def test_a_document_that_can_never_fit_is_not_worth_a_retry(store):
    with pytest.raises(ValueError, match="Firestore refused"):
        await store.commit(Put(Record(KEY, "x" * 2**20)))


async def test_the_emulator_needs_no_project_and_no_credentials(firestore_host):
    store = FirestoreStore(None, "(default)", firestore_host)
    assert (await store.read(Key("turns", "never-written"))).found == [None]
    await store.close()


async def test_google_needs_credentials():
    with pytest.raises(StoreUnavailable, match="credentials"):
        await FirestoreStore("demo", "(default)", None).read(KEY)


async def test_google_needs_a_project(monkeypatch):
    monkeypatch.setattr("google.auth.default", lambda: (AnonymousCredentials(), None))
    with pytest.raises(StoreUnavailable, match="GOOGLE_CLOUD_PROJECT"):
        await FirestoreStore(None, "(default)", None).read(KEY)


def test_the_host_and_the_scopes_are_the_sdks():
    assert (FirestoreTransport.DEFAULT_HOST, FirestoreTransport.AUTH_SCOPES) == (HOST, SCOPES)


async def test_default_credentials_open_a_tls_channel(monkeypatch):
    monkeypatch.setattr("google.auth.default", lambda: (AnonymousCredentials(), "demo"))
    monkeypatch.setattr("core.adapters.firestore.ENDPOINT", f"127.0.0.1:{free_port()}")
    store = FirestoreStore(None, "(default)", None)
    with pytest.raises(StoreUnavailable, match="UNAVAILABLE"):
        await store.read(KEY)
    await store.close()


@pytest.mark.parametrize(
    ("code", "details", "if_version", "error"),
    [
        (StatusCode.NOT_FOUND, "The database sohri does not exist for project demo", "1.0", StoreUnavailable),
        (StatusCode.NOT_FOUND, "No document to update: projects/demo/databases/sohri/documents/a/b", "1.0", Conflict),
        (StatusCode.ABORTED, "Too much contention on these documents.", ABSENT, Conflict),
        (StatusCode.ABORTED, "Too much contention on these documents.", None, StoreUnavailable),
        (StatusCode.PERMISSION_DENIED, "Missing or insufficient permissions.", "1.0", StoreUnavailable),
        (StatusCode.RESOURCE_EXHAUSTED, "Quota exceeded.", "1.0", StoreUnavailable),
        (StatusCode.INTERNAL, "", "1.0", StoreUnavailable),
    ],
)
async def test_only_a_lost_race_is_a_conflict(refuser, code, details, if_version, error):
    refuser.status = (code, details)
    with pytest.raises(error):
        await refuser.store.commit(Put(Record(KEY, "b"), if_version))
    assert refuser.calls == ["Commit"]


async def test_a_missing_database_is_not_a_missing_record(refuser):
    refuser.status = (StatusCode.NOT_FOUND, "The database sohri does not exist for project demo")
    with pytest.raises(StoreUnavailable, match="SOHRI_FIRESTORE_DATABASE"):
        await refuser.store.read(KEY, Key("turns", "b"))
    assert refuser.calls == ["BatchGetDocuments"]


async def test_a_missing_index_is_named(refuser):
    refuser.status = (StatusCode.FAILED_PRECONDITION, "The query requires an index.")
    with pytest.raises(StoreUnavailable, match="index"):
        await refuser.store.find(Listing("turns", "group", "g"))
    assert refuser.calls == ["RunQuery"]


@pytest.mark.parametrize("code", [StatusCode.UNAVAILABLE, StatusCode.INTERNAL])
async def test_a_read_is_repeated_and_a_commit_never(refuser, code):
    refuser.status, store = (code, ""), refuser.store
    for call in (store.read(KEY), store.find(Listing("turns", "group", "g")), store.commit(Put(Record(KEY, "b")))):
        with pytest.raises(StoreUnavailable, match=code.name):
            await call
    assert refuser.calls == ["BatchGetDocuments"] * 4 + ["RunQuery"] * 4 + ["Commit"]


async def test_each_call_names_its_route_as_googles_sdk_does(refuser):
    refuser.status, store = (StatusCode.PERMISSION_DENIED, ""), refuser.store
    for call in (store.read(KEY), store.commit(Put(Record(KEY, "b"))), store.find(Listing("turns", "group", "g"))):
        with pytest.raises(StoreUnavailable):
            await call
    database = "projects/demo-sohri/databases/%28default%29"
    assert refuser.routes == [f"database={database}", f"database={database}", f"parent={database}/documents"]
