"""What the person likes and needs on a trip, from what they have had Pulse remember and from this plan's wishes."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from ..services.sights import Sight
from ..settings import Ctx

# Each theme's words in a wish or a memory, and then those in a description of a place.
_THEMES = {
    "museums": ("museum 博物馆", "museum|museu|museo|musée"),
    "art": ("art gallery galleries painting 艺术 美术馆", r"arts?\b|galler|painting"),
    "history": ("history historic castle ruins 历史 古迹", "histor|castle|palace|ruin|century|fort"),
    "architecture": ("architecture 建筑", "architect|cathedral|palace|tower|bridge"),
    "churches": ("church temple cathedral 教堂 寺庙", "church|cathedral|monaster|temple|mosque|basilica|shrine"),
    "parks": ("park garden nature hiking 公园 自然 徒步", r"parks?\b|garden|forest|trail|botanic"),
    "views": ("viewpoint views photography 摄影 风景", r"viewpoint|views?\b|panoram"),
    "beaches": ("beach 海滩", "beach"),
    "markets": ("market 市场", "market"),
    "music": ("music jazz opera concert 音乐", r"music|jazz|opera\b|concert|fado"),
    "science": ("science 科学", "science|planetarium|technolog"),
    "animals": ("zoo aquarium 动物园", r"zoo\b|aquarium|oceanarium"),
}
_DIETS = {
    "vegan": "vegan 纯素",
    "vegetarian": "vegetarian 素食 吃素",
    "halal": "halal 清真",
    "kosher": "kosher",
    "gluten_free": "gluten coeliac celiac 麸质",
}
_SERVES = {"vegetarian": "vegetarian|vegan|veggie", "gluten_free": "gluten.free"}
_LITTLE_WALKING = "wheelchair crutches knee mobility 轮椅 膝盖"
_CHILDREN = "kids children toddler baby 孩子 带娃"
_SLOW = "slow slower relaxed easy lazy fewer 轻松 悠闲"
_FULL = "packed busy faster 紧凑"
_DISLIKE = re.compile(r"\b(?:no|not|never|hates?|dislikes?|avoids?|skip|without|bored)\b|n't|不|讨厌|别")
_LIKE = re.compile(r"\b(?:likes?|loves?|enjoys?|prefers?|into|fond|keen|interested|fan|favou?rite)\b|喜欢|爱|感兴趣")
_OF_THE_PERSON = re.compile(
    r"(?i:i|i'm|(?:the )?(?:user|person)|they|is|has|uses|needs|eats|keeps|travels|does|doesn't|can't|cannot|never|no"
    r"|(?:dis)?likes|loves|enjoys|prefers|hates|avoids|vegan|vegetarian|my (?:knees?|diet|favou?rite))\b"
    r"|我(?!的?[妈爸姐妹哥弟朋同老儿女])|用户|[喜不讨吃是爱]"
)
_NOT_BEFORE = re.compile(
    r"\b(?:no|not|nothing|never|n't)\b.*\bbefore (\d\d?)(?::(\d\d))?|\bstart at (\d\d?)(?::(\d\d))?"
)
_CLAUSES = re.compile(r"[;.，。；]|, |\bbut\b|\band (?=no\b|not\b|\w+n't|hates?|dislikes?|likes?|loves?)")


@dataclass
class Tastes:
    themes: dict[str, int] = field(default_factory=dict)
    """1 for each that is liked, and -1 for each that is not."""
    asked_for: list[str] = field(default_factory=list)
    """The clauses of the wishes, which may name a place."""
    diet: str = ""
    sights_a_day: int = 4
    longest_walk: int = 2000
    """Metres."""
    needs_step_free: bool = False
    starts_at: int = 9 * 60 + 30
    """Minutes after midnight."""
    reasons: list[str] = field(default_factory=list)

    def liking(self, sight: Sight) -> float | None:
        """What is added to its fame. None for a place that the person would not go to."""
        if self.needs_step_free and "inaccessible" in sight.features:
            return None
        if sight.is_meal:
            serves = _SERVES.get(self.diet, self.diet)
            return 0 if not self.diet or re.search(rf"(?<!no )(?<!not )(?<!non-)(?:{serves})", sight.words) else None
        if named := [clause for clause in self.asked_for if sight.name.lower() in clause]:
            return None if _DISLIKE.search(named[0]) else 10
        what_it_is = f"{sight.name} {sight.features}".lower()
        if any(sign < 0 and _is_of(theme, what_it_is) for theme, sign in self.themes.items()):
            return None
        return min(3, sum(2 for theme, sign in self.themes.items() if sign > 0 and _is_of(theme, sight.words)))


def _is_of(theme: str, text: str) -> bool:
    return bool(re.search(rf"\b(?:{_THEMES[theme][1]})", text))


def _has(words: str, clause: str) -> bool:
    return any(re.search(rf"\b{word}(?:e?s|ing)?\b" if word.isascii() else word, clause) for word in words.split())


async def tastes_of(ctx: Ctx, wishes: str) -> Tastes:
    """A newer memory counts over an older one, and a wish over both."""
    telling = [*(words for words, _ in _THEMES.values()), *_DIETS.values(), _LITTLE_WALKING, _CHILDREN, "never 9 10 11"]
    facts = {fact.id: fact.text for word in " ".join(telling).split() for fact in await ctx.memory.mentioning(word)}
    tastes = Tastes()
    for _, fact in sorted(facts.items()):
        if _OF_THE_PERSON.match(fact) and _take_in(tastes, fact, is_wish=False):
            tastes.reasons.append(fact)
    if wishes:
        _take_in(tastes, wishes, is_wish=True)
        tastes.asked_for = _CLAUSES.split(wishes.lower())
    return tastes


def _take_in(tastes: Tastes, text: str, *, is_wish: bool) -> bool:
    """Returns whether it says anything about a trip. 'Works at a museum' does not."""
    before = repr(tastes)
    for clause in _CLAUSES.split(text.lower().replace("’", "'")):
        is_negative = bool(_DISLIKE.search(clause))
        for theme, (words, _) in _THEMES.items():
            if _has(words, clause) and (is_wish or is_negative or _LIKE.search(clause)):
                tastes.themes[theme] = -1 if is_negative else 1
        if diet := next((diet for diet, words in _DIETS.items() if _has(words, clause)), ""):
            if diet == "gluten_free" or not is_negative:  # 'no gluten' asks for it
                tastes.diet = diet
            elif diet == tastes.diet:
                tastes.diet = ""
        if _has(_LITTLE_WALKING, clause) or re.search("(?:less|little) walking|少走", clause):
            tastes.longest_walk = 700
            tastes.sights_a_day = 3
            tastes.needs_step_free = tastes.needs_step_free or _has("wheelchair 轮椅", clause)
        if _has(_CHILDREN, clause) and not is_negative:
            tastes.sights_a_day = 3
            tastes.themes = {"animals": 1, "parks": 1} | tastes.themes
        if is_wish and _has(f"{_SLOW} {_FULL}", clause):
            tastes.sights_a_day = 2 if _has(_SLOW, clause) != is_negative else 6
        if found := _NOT_BEFORE.search(clause):
            minutes = int(found[1] or found[3]) * 60 + int(found[2] or found[4] or 0)
            tastes.starts_at = minutes if 7 * 60 <= minutes <= 12 * 60 else tastes.starts_at
    return repr(tastes) != before
