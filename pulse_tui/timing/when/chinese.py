"""Chinese times, simplified or traditional, put into the English of the grammar."""

from __future__ import annotations

import re
from collections.abc import Callable

from pulse_tui.timing.durations import chinese_lengths_in_english
from pulse_tui.timing.numerals import chinese_in_digits
from pulse_tui.timing.when.phrase import SHORT_MONTHS

_SIMPLIFIED = str.maketrans(
    "點時鐘後週禮個號兩這現過間頭隔從開為兒聖誕節東倫紐約韓歐國雙",
    "点时钟后周礼个号两这现过间头隔从开为儿圣诞节东伦纽约韩欧国双",
)
_WEEKDAYS = dict(zip("一二三四五六日天", "mon tue wed thu fri sat sun sun".split(), strict=True))  # noqa: SIM905
_WEEKDAYS |= dict(zip("1234567", _WEEKDAYS.values(), strict=False))
_STEPS = {"上": "last {}", "这": "this {}", "本": "this {}", "下": "next {}", "下下": "{} after next"}
_STEP = "下下|[上这本下]"
_DAY = "[一二三四五六日天]"
_ZONES = {
    "北京|中国": "beijing",
    "香港": "hong kong",
    "台北|台湾": "taipei",
    "东京|日本": "tokyo",
    "首尔|韩国": "seoul",
    "新加坡": "singapore",
    "悉尼": "sydney",
    "伦敦|英国": "london",
    "巴黎|法国": "paris",
    "柏林|德国": "berlin",
    "纽约|美东|美国东部": "eastern",
    "洛杉矶|美西|美国西部|太平洋": "pacific",
}
# In order: a longer word comes before any that it holds.
_WORDS = {
    "大后天": "day +3",
    "大前天": "day -3",
    "后[天日]": "day +2",
    "前天": "day -2",
    "今(?:[天日]|儿个?|(?=[早晚夜晨]))": "today",
    "明(?:[天日]|儿个?|(?=[早晚夜晨]))": "tomorrow",
    "昨(?:[天日]|(?=[晚夜]))": "yesterday",
    "今年": "this year",
    "明年": "next year",
    "后年": "year after next",
    "去年": "last year",
    "元旦": "new years day",
    "圣诞节?": "christmas",
    "平安夜": "christmas eve",
    "国庆节?": "oct 1th",
    "现在|马上|立刻|立即": "now",
    "这个?时候|这个时间|同1时间": "same time",
    "凌晨": "small hours",
    "午夜": "midnight",
    "半夜|深夜|夜里|夜间|夜晚|晚上|晚间": "night",
    "傍晚|黄昏": "evening",
    "上午": "morning",
    "中午|正午": "noon",
    "下午|午后": "afternoon",
    "1大?早|早上|早晨|清晨|清早|(?<!提)早|晨": "early morning",
    "晚|夜": "night",
}
_FILLERS = "的时候|左右|大约|大概|[在于的整、,。]"


def to_english(text: str) -> str:
    """What it does not know stays as it is, and the grammar then refuses it."""
    text = re.sub(r"(?<=[^\x00-\x7f]) (?![\d一二三四五六七八九十])| (?=[^\x00-\x7f])", "", text.translate(_SIMPLIFIED))
    # Weekdays go first, since the 三 of 周三 is no number.
    text = chinese_in_digits(_weekdays(re.sub("星期|礼拜", "周", text)))
    for names, zone in _ZONES.items():
        text = re.sub(f"(?:{names})时间", f" {zone} time ", text)
    text = re.sub("^晚(?=[\\d半]+个?半?(?:小时|分钟|天))", "推迟", text)
    text = re.sub("^早(?=[\\d半]+个?半?(?:小时|分钟|天))", "提前", text)
    text = _clocks(_dates(_repeats(text)))
    for words, english in _WORDS.items():
        text = re.sub(words, f" {english} ", text)
    text = chinese_lengths_in_english(re.sub(r"(?<=小时)[零又]|(?<=天)[零又]", "", text))
    length = r"((?:[\d.]+ [a-z]+ ?)+)"
    text = re.sub(rf"(?:推迟|延迟|延后|推后|顺延|往后[推挪延]) ?{length}", r" \1 later ", text)
    text = re.sub(rf"(?:提前|提早|往前[提挪]) ?{length}", r" \1 earlier ", text)
    text = re.sub(rf"(?:持续|连续) ?{length}", r" for \1 ", text)
    text = re.sub("从(.+?)(?:开始|起)", r" starting \1 ", text)
    text = re.sub("直到|截止到?", " until ", text)
    text = re.sub(rf"(?:再?过 ?)?{length}[以之]?后|再?过 ?{length}", lambda found: f" in {found[1] or found[2]} ", text)
    text = re.sub(rf"{length}[以之]?前", r" \1 ago ", text)
    text = re.sub(r"每隔?", " every ", re.sub("[和及与跟]", " and ", text))
    return re.sub(_FILLERS, " ", text)


def _weekdays(text: str) -> str:
    text = re.sub("每?隔一?周(?!.?[后前])|每?双周", " every 2 weeks 周", text)
    text = re.sub(rf"(?<=每)隔?([两二三四\d])个?周(?:的?周)?(?={_DAY})", r"\1周 周", text)
    text = re.sub(
        "weeks 周(?:的?周|(?![一二三四五六日天末]))", lambda found: "weeks " + "周" * (found[0][-2] != " "), text
    )
    text = re.sub(rf"周({_DAY})[到至~-]周?({_DAY})", lambda found: f" {_named(found[1])}-{_named(found[2])} ", text)
    text = re.sub(rf"第([一二三四五1-5])个周({_DAY})", lambda found: f" {found[1]}th {_named(found[2])} ", text)
    text = re.sub(rf"最后一个周({_DAY})", lambda found: f" last {_named(found[1])} of the month ", text)
    text = re.sub("最后一个工作日", " last weekday of the month ", text)
    text = re.sub("第一个工作日", " 1th weekday ", text)
    text = re.sub(rf"(?<![早晚])({_STEP})[个一]*周(?:的?周)?(?={_DAY}|[1-7]|末)", _period("week", "周"), text)
    text = re.sub(rf"(?<![早晚])({_STEP})[个一]*周", _period("week"), text)
    text = re.sub("下一?个工作日", " next weekday ", text)
    text = re.sub("每个?周(?:的?周)(?=.)", "每周", text)
    # In 周一三五 each numeral is a day, but in 周一八点 and 周三十点 the last is the hour.
    days = rf"周({_DAY}(?:[、,和]?{_DAY}(?![点时:]|十[一二]?[点时]))*|[1-7](?![点时:]))"
    text = re.sub(days, lambda found: f" {' '.join(map(_named, re.findall(f'{_DAY}|[1-7]', found[1])))} ", text)
    return text.replace("周末", " weekend ").replace("工作日", " weekdays ")


def _named(day: str) -> str:
    return _WEEKDAYS[day]


def _period(unit: str, then: str = "") -> Callable[[re.Match[str]], str]:
    return lambda found: f" {_STEPS[found[1]].format(unit)} {then}"


def _repeats(text: str) -> str:
    text = re.sub("每隔1?天|隔天|隔1天", " every 2 days ", text)
    text = re.sub(r"每隔(?=\d+[天周])", "每 隔 ", text)  # some count the days between, and some do not
    text = re.sub("每个?月(?=[底末初])", " monthly 月", text)
    text = re.sub("每(?=[早晚])|每1?[天日]|天天", " daily ", text)
    for words, english in {"周": "weekly", "月": "monthly", "年": "yearly", "季度": "quarterly"}.items():
        text = re.sub(f"每个?{words}", f" {english} ", text)
    text = re.sub("每个?(?=小时|分钟)", "每1", text)
    return re.sub("每个|每逢", "每", text.replace("1次", " "))


def _dates(text: str) -> str:
    text = re.sub(rf"({_STEP})个?月(?=[底末初])", _period("month", "月"), text)
    text = re.sub(rf"({_STEP})个?月", _period("month"), text)
    text = re.sub(r"(\d{4})年", r" year \1 ", text)
    text = re.sub(r"(?<!\d)(1[0-2]|0?[1-9])月份?(?=([底末初])?)", _month, text)
    text = re.sub(r"(\d\d?)[日号](?![以之]?[后前])", r" \1th ", text)
    text = re.sub(r"^(\d+)日(?=[以之]?后)", r"\1天", text)
    text = re.sub("月?最后1天|月[底末]", " month end ", text)
    text = text.replace("月初", " 1th ")
    text = re.sub("(?<=[今明])年[底末]", "年 dec 31th ", text)
    return re.sub("年[底末]", " dec 31th ", text)


def _month(found: re.Match[str]) -> str:
    return f" {SHORT_MONTHS[int(found[1]) - 1]} {'月' * bool(found[2])}"


def _clocks(text: str) -> str:
    text = re.sub(r"(?<=[点时])([13])刻", lambda found: f"{15 * int(found[1])}分", text)
    text = re.sub(r"(?<=\d[点时])半钟?", "30分", text)
    text = re.sub(r"差1刻", "差15分", text)
    text = re.sub(r"差(\d\d?)分钟?(\d\d?)点", r" at \1 minutes to \2 ", text)
    text = re.sub(r"(\d\d?)点差(\d\d?)分?", r" at \2 minutes to \1 ", text)
    text = re.sub(r"(\d\d?)[点时]过?(\d\d?)(?:分|(?![\d点时]))", lambda found: f" at {found[1]}:{found[2]:0>2} ", text)
    return re.sub(r"(\d\d?) ?[点时]钟?", r" at \1 oclock ", text)
