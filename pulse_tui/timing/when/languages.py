"""European languages and Japanese, put word by word into the English of the grammar."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from pulse_tui.timing.numerals import numbered
from pulse_tui.timing.when.phrase import SHORT_MONTHS

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_PERIOD = f"(week|month|year|weekend|{'|'.join(_WEEKDAYS)})"
_HOUR = r"(\d\d?)"


@dataclass(frozen=True)
class Language:
    """Everything is written without accents, since people often leave them out."""

    weekdays: str
    months: str
    numbers: str
    """From one to twelve."""
    words: dict[str, str]
    """Patterns for whole words, with their English. They are applied in order, after the three above."""

    def to_english(self, text: str) -> str:
        names = {name: _WEEKDAYS[place] for name, place in numbered(self.weekdays, first=0).items()}
        names |= {name: SHORT_MONTHS[place] for name, place in numbered(self.months, first=0).items()}
        names |= {name: str(number) for name, number in numbered(self.numbers).items()}
        text = re.sub("[a-z]+", lambda found: names.get(found[0], found[0]), text)
        for pattern, english in self.words.items():
            text = " ".join(re.sub(rf"(?<![a-z\d])(?:{pattern})(?![a-z\d])", f" {english} ", text).split())
        return re.sub(rf"\b{_PERIOD} <(next|last)>", r"\2 \1", text).replace("<", "").replace(">", "")


# <next> and <last> may follow their noun, and are then moved before it.
_FRENCH = Language(
    "lundi|lundis mardi|mardis mercredi|mercredis jeudi|jeudis vendredi|vendredis samedi|samedis dimanche|dimanches",
    "janvier|janv fevrier|fevr mars avril|avr mai juin juillet|juil aout septembre octobre novembre decembre",
    "un|une deux trois quatre cinq six sept huit neuf dix onze douze",
    {
        "quinze jours": "2 weeks",
        "quinze": "15",
        "vingt": "20",
        "trente": "30",
        "1 demi[- ]heure": "30 minutes",
        "1 quart d'heure": "15 minutes",
        r"dans (\d+) ?(?:h|heures?) et demie?": r"in \1.5 hours",
        r"dans (\d+) ?(?:h|heures?)": r"in \1 hours",
        r"(\d+) ?(?:h|heures?)(?= plus )": r"\1 hours",
        r"toutes les (\d+) ?(?:h|heures)": r"every \1 hours",
        rf"{_HOUR} ?(?:h|heures?) et demie?": r"\1:30",
        rf"{_HOUR} ?(?:h|heures?) et quart": r"\1:15",
        rf"{_HOUR} ?(?:h|heures?) moins le quart": r"quarter to \1",
        rf"{_HOUR} ?(?:h|heures?) ?(\d\d)(?! (?:{'|'.join(SHORT_MONTHS)}))": r"\1h\2",
        rf"{_HOUR} heures?": r"\1:00",
        rf"{_HOUR} ?h": r"\1h00",
        "apres[- ]demain": "day +2",
        "avant[- ]hier": "day -2",
        "aujourd'?hui": "today",
        "demain": "tomorrow",
        "hier": "yesterday",
        "maintenant": "now",
        "plus tard": "later",
        "plus tot": "earlier",
        "(?:de l'|l')?apres[- ]midi": "afternoon",
        "(?:du )?matins?": "morning",
        "(?:du )?soirs?": "evening",
        "nuit": "night",
        "midi": "noon",
        "minuit": "midnight",
        "tous les|toutes les|chaque": "every",
        "secondes?": "seconds",
        "heures?": "hours",
        "jours?": "day",
        "semaines?": "week",
        "mois": "month",
        "ans?|(?:l')?annees?": "year",
        "prochaine?": "<next>",
        "dernier|derniere": "<last>",
        "1er|premier": "1st",
        "ce|cet|cette": "this",
        "dans": "in",
        "a|vers": "at",
        "et": "and",
        "le|la|au": "the",
        "de|du": "of",
    },
)
_GERMAN = Language(
    "montag dienstag mittwoch donnerstag freitag samstag|sonnabend sonntag",
    "januar|janner februar marz|maerz april mai juni juli august september oktober|okt november dezember|dez",
    "eins|ein|eine|einer|einem zwei drei vier funf|fuenf sechs sieben acht neun zehn elf zwolf|zwoelf",
    {
        "funfzehn": "15",
        "zwanzig": "20",
        "dreißig|dreissig": "30",
        "1 halben stunde": "30 minutes",
        "1 viertelstunde": "15 minutes",
        "anderthalb|eineinhalb": "1.5",
        rf"halb {_HOUR}(?: uhr)?": r"30 minutes to \1",
        rf"viertel nach {_HOUR}": r"quarter past \1",
        rf"viertel vor {_HOUR}": r"quarter to \1",
        rf"{_HOUR}[:.](\d\d) ?uhr|{_HOUR} ?uhr (\d\d)": r"at \1\3:\2\4",
        rf"{_HOUR} ?uhr": r"at \1:00",
        rf"(?<![.:]){_HOUR}\.(?= |$)": r"\1th",
        "heute morgen": "today morning",
        r"([a-z]+day) morgen": r"\1 morning",
        "jeden morgen": "every morning",
        "morgens|am morgen|fruh|frueh|vormittags?": "morning",
        "ubermorgen|uebermorgen": "day +2",
        "vorgestern": "day -2",
        "heute": "today",
        "morgen": "tomorrow",
        "gestern": "yesterday",
        "jetzt": "now",
        "spater|spaeter": "later",
        "fruher|frueher": "earlier",
        "nachmittags?": "afternoon",
        "mittags?": "noon",
        "abends?": "evening",
        "mitternacht": "midnight",
        "nachts?": "night",
        "taglich|taeglich": "daily",
        "wochentlich|woechentlich": "weekly",
        "monatlich": "monthly",
        "jahrlich|jaehrlich": "yearly",
        "werktags|wochentags": "weekdays",
        "jede[ns]? zweite[ns]?": "every other",
        "jede[ns]?|alle": "every",
        "sekunden?": "seconds",
        "minuten": "minutes",
        "stunden?|std": "hours",
        "tag|tagen?": "day",
        "wochen?": "week",
        "monat|monaten?": "month",
        "jahr|jahren?": "year",
        "(?:nachste|naechste|kommende)[nrs]?": "next",
        "letzte[nrs]?": "last",
        "diese[nrs]?": "this",
        "um|gegen": "at",
        "und": "and",
        "am|den|dem|der": "the",
    },
)
_DUTCH = Language(
    "maandag dinsdag woensdag donderdag vrijdag zaterdag zondag",
    "januari februari maart|mrt april mei juni juli augustus september oktober|okt november december",
    "een twee drie vier vijf zes zeven acht negen tien elf twaalf",
    {
        "1 half ?uur": "30 minutes",
        "1 kwartier": "15 minutes",
        "anderhalf": "1.5",
        rf"half {_HOUR}": r"30 minutes to \1",
        rf"kwart over {_HOUR}": r"quarter past \1",
        rf"kwart voor {_HOUR}": r"quarter to \1",
        r"over ([\d.]+) uur": r"in \1 hours",
        r"(?:elke|iedere) (\d+) uur": r"every \1 hours",
        rf"{_HOUR}[:.u](\d\d)(?: ?uur| ?u)?": r"at \1:\2",
        rf"{_HOUR} ?(?:uur|u)": r"at \1:00",
        "overmorgen": "day +2",
        "vandaag": "today",
        "vanochtend|vanmorgen": "today morning",
        "vanmiddag": "today afternoon",
        "vanavond": "today evening",
        "vannacht": "today night",
        "morgenochtend|morgenvroeg": "tomorrow morning",
        "morgenmiddag": "tomorrow afternoon",
        "morgenavond": "tomorrow evening",
        "morgen": "tomorrow",
        "gisteren": "yesterday",
        "'?s (?:ochtends|morgens)|ochtend": "morning",
        "'?s middags|middag": "afternoon",
        "'?s avonds|avond": "evening",
        "'?s nachts": "night",
        "middernacht": "midnight",
        "dagelijks": "daily",
        "wekelijks": "weekly",
        "maandelijks": "monthly",
        "elke?|iedere?": "every",
        "minuut|minuten": "minutes",
        "uur": "hours",
        "dag|dagen": "day",
        "weken": "week",
        "maand|maanden": "month",
        "jaar": "year",
        "volgende?|aanstaande|komende": "next",
        "deze": "this",
        "over": "in",
        "om": "at",
        "op": "on",
        "en": "and",
    },
)
_SPANISH = Language(
    "lunes martes miercoles jueves viernes sabado|sabados domingo|domingos",
    "enero febrero marzo abril mayo junio julio agosto septiembre|setiembre octubre noviembre diciembre",
    "un|uno|una dos tres cuatro cinco seis siete ocho nueve diez once doce",
    {
        "quince dias": "2 weeks",
        "quince": "15",
        "veinte": "20",
        "treinta": "30",
        "media hora": "30 minutes",
        "(?:1 )?hora y media": "90 minutes",
        rf"{_HOUR} y media": r"\1:30",
        rf"{_HOUR} y cuarto": r"\1:15",
        rf"{_HOUR} menos cuarto": r"quarter to \1",
        r"a las? ([\d:.]+) ?(?:horas|hs?)": r"at \1",
        "mas tarde": "later",
        "mas temprano": "earlier",
        "(?:de|por|en) la manana|(?<=las )mananas|(?<=cada )manana": "morning",
        "esta manana": "this morning",
        "(?:(?:de|por|en) la )?tardes?": "afternoon",
        "(?:(?:de|por|en) la )?noches?": "night",
        "(?:de la )?madrugada": "small hours",
        "mediodia": "noon",
        "medianoche": "midnight",
        "pasado manana": "day +2",
        "manana": "tomorrow",
        "hoy": "today",
        "ayer": "yesterday",
        "ahora": "now",
        "todos los|todas las|cada": "every",
        "segundos?": "seconds",
        "minutos?": "minutes",
        "horas?": "hours",
        "dias?": "day",
        "semanas?": "week",
        "mes|meses": "month",
        "anos?": "year",
        "proxim[oa]|que viene": "<next>",
        "pasad[oa]": "<last>",
        "est[ea]": "this",
        "dentro de|en": "in",
        "a las?|al?": "at",
        r"del? (\d{4})": r"year \1",
        "y": "and",
        "el|la": "the",
        "del?": "of",
    },
)
_ITALIAN = Language(
    "lunedi martedi mercoledi giovedi venerdi sabato domenica",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "un|uno|una due tre quattro cinque sei sette otto nove dieci undici dodici",
    {
        "quindici": "15",
        "venti": "20",
        "trenta": "30",
        "mezz'? ?ora": "30 minutes",
        "1' ?ora": "1 ora",
        r"(\d+) or[ae] e mezz[ao]": r"\1.5 hours",
        rf"{_HOUR} e mezz[ao]": r"\1:30",
        rf"{_HOUR} e 1 quarto": r"\1:15",
        rf"{_HOUR} meno 1 quarto": r"quarter to \1",
        rf"(?:alle ore|alle|ore) {_HOUR} e (\d\d)": r"at \1:\2",
        r"(?:alle ore |alle |all'|(?<!\d )ore )(\d[\d:.]*)": r"at \1",
        "dopodomani": "day +2",
        "domattina": "tomorrow morning",
        "domani": "tomorrow",
        "oggi": "today",
        "ieri": "yesterday",
        "adesso": "now",
        "stamattina": "today morning",
        "stasera": "today evening",
        "stanotte": "today night",
        "mattin[ao]": "morning",
        "pomeriggio": "afternoon",
        "sera": "evening",
        "notte": "night",
        "mezzogiorno": "noon",
        "mezzanotte": "midnight",
        "ogni|tutti i|tutte le": "every",
        "second[oi]": "seconds",
        "minut[oi]": "minutes",
        "or[ae]": "hours",
        "giorn[oi]": "day",
        "settiman[ae]": "week",
        "mes[ei]": "month",
        "ann[oi]": "year",
        "prossim[oa]": "<next>",
        "scors[oa]": "<last>",
        "quest[oa]": "this",
        "tra|fra": "in",
        "a|alle": "at",
        "e": "and",
        "il|la": "the",
        "di|del|della": "of",
    },
)
_PORTUGUESE = Language(
    "segunda terca quarta quinta sexta sabado domingo",
    "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro",
    "um|uma dois|duas tres quatro cinco seis sete oito nove dez onze doze",
    {
        r"([a-z]+day)[- ]feira": r"\1",
        "meia hora": "30 minutes",
        rf"{_HOUR} e meia": r"\1:30",
        rf"as {_HOUR} horas?": r"at \1:00",
        "depois de amanha": "day +2",
        "amanha": "tomorrow",
        "hoje": "today",
        "ontem": "yesterday",
        "agora": "now",
        "meio[- ]dia": "noon",
        "meia[- ]noite": "midnight",
        "manha": "morning",
        "tarde": "afternoon",
        "noite": "night",
        "todos os|todas as|tod[oa]|a cada|cada": "every",
        "segundos?": "seconds",
        "minutos?": "minutes",
        "horas?": "hours",
        "dias?": "day",
        "semanas?": "week",
        "mes|meses": "month",
        "anos?": "year",
        "proxim[oa]|que vem": "<next>",
        "est[ea]": "this",
        "daqui a|dentro de|em": "in",
        r"de (\d{4})": r"year \1",
        "as?|ao": "at",
        "e": "and",
        "n[oa]|o": "the",
        "d[eao]": "of",
    },
)
_LANGUAGES = (_FRENCH, _GERMAN, _DUTCH, _SPANISH, _ITALIAN, _PORTUGUESE)

# Japanese writes dates, clocks and lengths much as Chinese does, so it is put into Chinese.
_JAPANESE = {
    "明後日|あさって": "后天",
    "あした|あす": "明天",
    "きょう": "今天",
    "今朝": "今早",
    "午前": "上午",
    "午後": "下午",
    "夕方": "傍晚",
    "朝": "早上",
    "再来週": "下下周 ",
    "来週": "下周 ",
    "今週": "这周 ",
    "来月": "下月",
    "来年": "明年",
    "毎週": "每",
    "毎": "每",
    "平日": "工作日",
    "時間": "小时",
    "週間": "周",
    "[ヶかカ]月": "个月",
    "日間?(?=後)": "天",
    **{f"{day}曜日?": f"周{number} " for day, number in zip("月火水木金土日", "一二三四五六日", strict=True)},
    "[のに]": "",
}


def japanese_to_chinese(text: str) -> str:
    for words, chinese in _JAPANESE.items():
        text = re.sub(words, chinese, text)
    return text


def european_to_english(text: str) -> Iterator[str]:
    """Once for each language."""
    bare = "".join(each for each in unicodedata.normalize("NFD", text) if not unicodedata.combining(each))
    return (language.to_english(bare) for language in _LANGUAGES)
