"""An entry of the audit log, which is also the bus between processes."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from pulse_tui.core.messages import JsonObject


class EventKind(StrEnum):
    """Every event of Pulse's own. A pack's are named PACK.VERB."""

    ACTION_APPROVED = "action.approved"
    ACTION_DENIED = "action.denied"
    ACTION_DONE = "action.done"
    ACTION_EXPIRED = "action.expired"
    ACTION_FAILED = "action.failed"
    ACTION_PENDING = "action.pending"
    ACTION_PROGRESS = "action.progress"
    ACTION_RUNNING = "action.running"
    ACTION_UNDONE = "action.undone"
    ACTION_UNKNOWN = "action.unknown"
    BROWSER_BLOCKED = "browser.blocked"
    BROWSER_RESUMED = "browser.resumed"
    BUDGET_RAISED = "budget.raised"
    CHANNEL_FILE_SENT = "channel.file_sent"
    CHANNEL_PAIRED = "channel.paired"
    CHANNEL_REFUSED = "channel.refused"
    CHANNEL_UNDELIVERABLE = "channel.undeliverable"
    DEVICE_PAIRED = "device.paired"
    DEVICE_REFUSED = "device.refused"
    DEVICE_REVOKED = "device.revoked"
    MEMORY_ARCHIVED = "memory.archived"
    MEMORY_CLOSED = "memory.closed"
    MEMORY_CONFIRMED = "memory.confirmed"
    MEMORY_CONSENT = "memory.consent"
    MEMORY_DIARY = "memory.diary"
    MEMORY_FORGOTTEN = "memory.forgotten"
    MEMORY_IMPORTED = "memory.imported"
    MEMORY_KEPT = "memory.kept"
    MEMORY_PATTERN = "memory.pattern"
    MEMORY_REJECTED = "memory.rejected"
    MEMORY_MARKED = "memory.marked"
    MEMORY_SAVED = "memory.saved"
    MEMORY_SUGGESTED = "memory.suggested"
    MESSAGE_ADDED = "message.added"
    MESSAGE_ADMITTED = "message.admitted"
    MESSAGE_COMPACTED = "message.compacted"
    MODEL_DONE = "model.done"
    MODEL_FAILED = "model.failed"
    NOTIFICATION_CHANGED = "notification.changed"
    NOTIFICATION_ADDED = "notification.added"
    PACK_WOKEN = "pack.woken"
    PATROL_ADDED = "patrol.added"
    PATROL_DECLINED = "patrol.declined"
    PATROL_DEGRADED = "patrol.degraded"
    PATROL_DISABLED = "patrol.disabled"
    PATROL_DONE = "patrol.done"
    PATROL_ENABLED = "patrol.enabled"
    PATROL_FAILED = "patrol.failed"
    PATROL_HANDED_OVER = "patrol.handed_over"
    PATROL_INTERRUPTED = "patrol.interrupted"
    PATROL_MISSED = "patrol.missed"
    PATROL_MOVED = "patrol.moved"
    PATROL_QUIET = "patrol.quiet"
    PATROL_REMOVED = "patrol.removed"
    PATROL_REQUESTED = "patrol.requested"
    PATROL_RESET = "patrol.reset"
    PATROL_SKIPPED = "patrol.skipped"
    PATROL_SNOOZED = "patrol.snoozed"
    PATROL_STARTED = "patrol.started"
    PATROL_WAITING = "patrol.waiting"
    PATROLS_PAUSED = "patrols.paused"
    PATROLS_RESUMED = "patrols.resumed"
    PERMISSION_GRANTED = "permission.granted"
    PERMISSION_REVOKED = "permission.revoked"
    REPLY_CORRECTED = "reply.corrected"
    REPLY_OK = "reply.ok"
    REPLY_PARTIAL = "reply.partial"
    REPLY_UNCHECKED = "reply.unchecked"
    REPLY_WITHDRAWN = "reply.withdrawn"
    RESIDENT_STARTED = "resident.started"
    RUN_BACKGROUNDED = "run.backgrounded"
    RUN_DISMISSED = "run.dismissed"
    RUN_DONE = "run.done"
    RUN_FAILED = "run.failed"
    RUN_INTERRUPTED = "run.interrupted"
    RUN_QUEUED = "run.queued"
    RUN_RUNNING = "run.running"
    RUN_STOPPED = "run.stopped"
    RUN_WAITING = "run.waiting"
    SITE_FAILED = "site.failed"
    SITE_RUNNING = "site.running"
    SITE_STARTING = "site.starting"
    SITE_STOPPED = "site.stopped"
    SOUL_APPLIED = "soul.applied"
    SOUL_QUEUED = "soul.queued"
    SOUL_REFUSED = "soul.refused"
    SOUL_REJECTED = "soul.rejected"
    SOUL_ROLLED_BACK = "soul.rolled_back"
    STORE_MIGRATED = "store.migrated"
    TOOL_CHANGED = "tool.changed"
    TOOL_SWITCHED = "tool.switched"


@dataclass(frozen=True)
class Event:
    id: int
    time: datetime
    kind: str
    """'subject.verb', such as 'action.pending'."""
    data: JsonObject
    """Ids, names and counts. Never content, so that forgetting has few places to reach."""

    @property
    def subject(self) -> str:
        return self.kind.partition(".")[0]

    @property
    def verb(self) -> str:
        return self.kind.partition(".")[2]

    @property
    def details(self) -> str:
        return " ".join(f"{name}={value}" for name, value in self.data.items() if value is not None)
