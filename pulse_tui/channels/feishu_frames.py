"""The Protocol Buffers frame of Feishu's long connection."""

from __future__ import annotations

from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

CONTROL = 0
DATA = 1
_MESSAGES = {
    "Header": "string key, string value",
    "Frame": "uint64 sequence, uint64 log, int32 service, int32 method, message headers, string encoding, "
    "string payload_type, bytes payload, string new_log",
}


def _frame_class() -> Any:
    file = descriptor_pb2.FileDescriptorProto(name="frame.proto")
    for name, fields in _MESSAGES.items():
        message = file.message_type.add(name=name)
        for number, (kind, field) in enumerate(map(str.split, fields.split(",")), 1):
            repeated = (
                {"label": "LABEL_REPEATED", "type_name": ".Header"}
                if kind == "message"
                else {"label": "LABEL_OPTIONAL"}
            )
            message.field.add(name=field, number=number, type=f"TYPE_{kind.upper()}", **repeated)
    (pool := descriptor_pool.DescriptorPool()).Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Frame"))


Frame = _frame_class()


def frame(method: int, service: int, payload: bytes = b"", **headers: str) -> bytes:
    listed = [{"key": key, "value": value} for key, value in headers.items()]
    return bytes(
        Frame(sequence=0, log=0, service=service, method=method, headers=listed, payload=payload).SerializeToString()
    )
