"""Records, writes and queries as Firestore's protocol buffers.

They are built bare: the SDK's document layer and its proto-plus wrappers cost several times as much CPU.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, assert_never

from google.cloud.firestore_v1.types import firestore as types

from core.ports import ABSENT, Collection, Delete, Key, Listing, Overdue, Put, Record, SetLease, Stored, Write

Proto = Any
"""A bare message. Its class is made at run time, so there is no type to name."""

ReadRequest = types.BatchGetDocumentsRequest.pb()
CommitRequest = types.CommitRequest.pb()
QueryRequest = types.RunQueryRequest.pb()


def document_name(database: str, key: Key) -> str:
    return f"{database}/documents/{key.collection}/{key.id}"


def version_of(update_time: Proto) -> str:
    return f"{update_time.seconds}.{update_time.nanos:09d}"


def commit_request(database: str, writes: Sequence[Write]) -> Proto:
    request = CommitRequest(database=database)
    for write in writes:
        message = request.writes.add()
        match write:
            case Put(record):
                message.update.name = document_name(database, record.key)
                _set_fields(message.update.fields, record)
            case SetLease(key, lease):
                message.update.name = document_name(database, key)
                message.update_mask.field_paths.append("lease")
                if lease is not None:
                    message.update.fields["lease"].string_value = lease
            case Delete(key):
                message.delete = document_name(database, key)
            case _:
                assert_never(write)
        _set_precondition(message.current_document, write.if_version)
    return request


def find_request(database: str, query: Listing | Overdue) -> Proto:
    if isinstance(query, Listing):
        order = "rank"
        filters = [_filter(query.by, "EQUAL", string_value=query.value)]
        if query.after is not None:
            filters.append(_filter("rank", "GREATER_THAN", double_value=query.after))
    else:
        order = query.by
        filters = [_filter(query.by, "LESS_THAN_OR_EQUAL", timestamp_value=query.until.astimezone(UTC))]
    order_by = [{"field": {"field_path": order}, "direction": "ASCENDING"}]
    where = {"composite_filter": {"op": "AND", "filters": filters}}
    return _query(database, query.collection, where=where, order_by=order_by, limit={"value": query.limit})


def nearest_request(database: str, collection: Collection, user: str, vector: Sequence[float], limit: int) -> Proto:
    search = {"vector_field": {"field_path": "vector"}, "distance_measure": "COSINE", "limit": {"value": limit}}
    request = _query(database, collection, where=_filter("user", "EQUAL", string_value=user), find_nearest=search)
    _set_vector(request.structured_query.find_nearest.query_vector, vector)
    return request


def stored(collection: Collection, document: Proto) -> Stored:
    fields = document.fields
    record = Record(
        Key(collection, document.name.rpartition("/")[2]),
        fields["body"].string_value,
        group=_text(fields, "group"),
        user=_text(fields, "user"),
        rank=fields["rank"].double_value,
        due_at=_time(fields, "due_at"),
        expires_at=_time(fields, "expires_at"),
        vector=_vector(fields),
    )
    written_at = document.update_time.ToDatetime(UTC)
    return Stored(record, version_of(document.update_time), written_at, _text(fields, "lease"))


def _set_fields(fields: Proto, record: Record) -> None:
    fields["body"].string_value = record.body
    fields["rank"].double_value = record.rank
    if record.group is not None:
        fields["group"].string_value = record.group
    if record.user is not None:
        fields["user"].string_value = record.user
    if record.due_at:
        fields["due_at"].timestamp_value.FromDatetime(record.due_at)
    if record.expires_at:
        fields["expires_at"].timestamp_value.FromDatetime(record.expires_at)
    if record.vector:
        _set_vector(fields["vector"], record.vector)


def _set_vector(value: Proto, vector: Sequence[float]) -> None:
    value.map_value.fields["__type__"].string_value = "__vector__"
    numbers = value.map_value.fields["value"].array_value.values
    for number in vector:
        numbers.add(double_value=number)


def _set_precondition(precondition: Proto, version: str | None) -> None:
    if version == ABSENT:
        precondition.exists = False
    elif version is not None:
        precondition.update_time.seconds, precondition.update_time.nanos = map(int, version.split("."))


def _filter(field: str, operator: str, **value: object) -> dict[str, object]:
    return {"field_filter": {"field": {"field_path": field}, "op": operator, "value": value}}


def _query(database: str, collection: Collection, **clauses: object) -> Proto:
    query = {"from_": [{"collection_id": collection}], **clauses}
    return QueryRequest(parent=f"{database}/documents", structured_query=query)


def _text(fields: Proto, name: str) -> str | None:
    return fields[name].string_value if name in fields else None


def _time(fields: Proto, name: str) -> datetime | None:
    return fields[name].timestamp_value.ToDatetime(UTC) if name in fields else None


def _vector(fields: Proto) -> list[float] | None:
    if "vector" not in fields:
        return None
    return [number.double_value for number in fields["vector"].map_value.fields["value"].array_value.values]
