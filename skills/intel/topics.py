"""Topic files: one for each subject, in the pack's folder."""

from __future__ import annotations

import re
from datetime import timedelta
from math import ceil
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from pulse_tui.sdk import BadInput, Duration, NotFound, Schedule, Settings, Texts, did_you_mean, parsed_by, read_yaml

from .sources import Source

PATROL = "intel.digest.{}"
EXAMPLES = Path(__file__).with_name("examples")
LARGEST_DIGEST = 30
_TIME = re.compile(r"(?:daily )?(?:at )?([01]?\d|2[0-3]):([0-5]\d)")


class Timing(Settings):
    every: str | None = None
    cron: str | None = None
    hours: str | None = None
    weekdays: str | None = None
    weekends: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_one_line(cls, data: Any) -> Any:
        if not isinstance(data, str):
            return data
        if time := _TIME.fullmatch(data.strip().lower()):
            return {"cron": f"{int(time[2])} {int(time[1])} * * *"}
        if re.search(r"\d:\d|\d\s*[ap]m\b|^\d+$", data):
            raise ValueError(f"'{data}' is not a schedule. Write a time like 08:00, 'every 6h' or a cron line")
        return {"cron" if re.search(r"[*@]|^\d\S* \d", data) else "every": data}

    @model_validator(mode="after")
    def _can_be_kept(self) -> Self:
        try:
            self.parsed()
        except BadInput as error:
            raise ValueError(str(error)) from error
        return self

    def parsed(self) -> Schedule:
        return Schedule.parse(None, self.every, self.cron, self.hours, self.weekdays, self.weekends)


class Scoring(Settings):
    rubric: str = ""
    threshold: Annotated[float, Field(ge=0, le=10)] = 6
    keywords: Annotated[Texts, parsed_by(lambda text: text.split(","))] = ()


class Diversity(Settings):
    size: Annotated[int, Field(ge=1, le=LARGEST_DIGEST)] = 10
    per_source: Annotated[int, Field(ge=1)] | None = None
    serendipity: Annotated[int, Field(ge=0)] = 1
    contrarian_bonus: Annotated[float, Field(ge=0, le=10)] = 1


def _folder_or_none(written: str) -> str:
    switches = dict.fromkeys(("off", "no", "false"), "") | dict.fromkeys(("on", "yes", "true"), "digests")
    return switches.get(written.lower(), written)


class Publishing(Settings):
    notify: bool = True
    markdown: Annotated[str, parsed_by(_folder_or_none)] = "digests"
    memory: Annotated[int, Field(ge=0)] = 3


def _listed(sources: object) -> object:
    if not sources:
        raise ValueError("a topic needs at least one source")
    return sources if isinstance(sources, list | tuple) else [sources]


class Topic(Settings):
    title: str = ""
    about: str = ""
    schedule: Timing = Field(default_factory=lambda: Timing(cron="0 8 * * *"))
    sources: Annotated[tuple[Source, ...], BeforeValidator(_listed), Field(validate_default=True)] = ()
    max_age: Duration = timedelta(days=7)
    scoring: Scoring = Field(default_factory=Scoring)
    diversity: Diversity = Field(default_factory=Diversity)
    publish: Publishing = Field(default_factory=Publishing)

    @property
    def by_address(self) -> dict[str, Source]:
        return {source.address: source for source in self.sources}

    @property
    def quota(self) -> int:
        """Unless the person sets it, it is wide enough for few sources to fill a digest."""
        return self.diversity.per_source or max(3, ceil(self.diversity.size / len(self.by_address)))


def name_of(written: str) -> str:
    return re.sub(r"[\W_]+", "-", written.casefold())[:48].strip("-")


def new_name(title: str) -> str:
    if not (name := name_of(title)):
        raise BadInput(f"'{title}' cannot name a topic.", "Use a word or two, like local-llm.")
    return name


class Topics:
    """The files are read each time, so that an edit counts at once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.files: dict[str, list[Path]] = {}
        for file in sorted(folder.glob("*")):
            if file.suffix.lower() in (".yaml", ".yml") and not file.name.startswith(".") and name_of(file.stem):
                self.files.setdefault(name_of(file.stem), []).append(file)

    def find(self, written: str) -> str:
        if (name := name_of(written)) not in self.files:
            hint = did_you_mean(name, self.files) or "Add one with: pulse intel follow NAME --sources ADDRESS"
            raise NotFound(f"There is no topic '{written}'.", hint)
        return name

    def file(self, name: str) -> Path:
        return self.files[name][0] if name in self.files else self.folder / f"{name}.yaml"

    def read(self, name: str) -> Topic:
        file, *twins = self.files[name]
        if twins:
            raise BadInput(f"{file} and {twins[0].name} are both the topic '{name}'.", "Rename one.")
        topic = read_yaml(file, Topic)
        return topic.model_copy(update={"title": " ".join(topic.title.split()) or file.stem})

    def read_all(self) -> tuple[dict[str, Topic], dict[str, str]]:
        """Those that can be read, and what is wrong with each of the rest."""
        topics = {}
        problems = {}
        for name in self.files:
            try:
                topics[name] = self.read(name)
            except BadInput as error:
                problems[name] = str(error)
        return topics, problems
