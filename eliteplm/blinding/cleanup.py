"""One clean-up for display, the same for every system. It changes marks, spacing and case, and no word of a text."""

import html
import re
import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

UNKNOWN = "[?]"
UNKNOWN_TOKEN = re.compile(r"[<\[] ?(?:unk|UNK) ?[>\]]|(?<![\w-])(?:unk|UNK)(?![\w-])|\u2047")
PROMPT_TAG = re.compile(r"\A\s*(?:\[|-LSB-) ?(?:WP|EU|CW|TT|IP|MP|RF|PI|OT|SP|FF|PM|CC|CS) ?(?:\]|-RSB-)")
_BRACKETS = {"lrb": "(", "rrb": ")", "lsb": "[", "rsb": "]", "lcb": "{", "rcb": "}"}
_DASH = "–"


def _rewrite(*rules: tuple[str, str]) -> Callable[[str, str], str]:
    compiled = [(re.compile(pattern), replacement) for pattern, replacement in rules]

    def apply(text: str, source: str) -> str:
        for pattern, replacement in compiled:
            text = pattern.sub(replacement, text)
        return text

    return apply


_markup = _rewrite(
    (r"<newline>|<n>", "\n"),
    (r"</?t>|</?s>|<pad>", " "),
    (r"@@ ", ""),
    (r" @([-,.])@ ", r"\1"),
    # Asterisks of emphasis go. Those of 2 * 3, a*b and f*** stay.
    (r"(?<![\w*])(\*{1,3})(?=[^\s*])([^*\n]{1,300}?) ?\1(?![\w*])", r"\2"),
)


def _marks(text: str, source: str) -> str:
    text = re.sub(r"& ?(amp|quot|apos|nbsp|#\d{2,4}) ?;", lambda entity: html.unescape(f"&{entity[1]};"), text)
    return _markup(PROMPT_TAG.sub("", text), source)


_label = _rewrite((r"(?i)\A\s*(?:#+ )?(?:summary|headline|question|story|tl;dr) ?:\s*(?=\w|[\"“'])", ""))


def _unknown(text: str, source: str) -> str:
    return UNKNOWN_TOKEN.sub(UNKNOWN, text)


def _brackets(text: str, source: str) -> str:
    return re.sub(r"-([lr][rsc]b)-", lambda name: _BRACKETS[name[1].lower()], text, flags=re.IGNORECASE)


# Marks that show which way they face are joined to their word before they are made straight.
_quotes = _rewrite(
    (r"„([^„“”]*)[“”]", r'"\1"'),
    (r"`` ?|(?<!\S)“ ", ' "'),
    (r" ?''| ”", '"'),
    (r"[“”]", '"'),
    (r"(?<!\S)[`‘] ", "'"),
    (r"[`‘’]", "'"),
)
_long_dashes = _rewrite(
    (r"(?<=\d) ?– ?(?=\d)", "-"),
    (r" ?(?:-{2,}|[—–―]+) ?|(?<=[^\d\n]) - | - (?=\D)", f" {_DASH} "),
    (r"…|\.(?: ?\.){2,}", "..."),
    (r" ?\.\.\. ?(?=\w)", "... "),
)


def _dashes(text: str, source: str) -> str:
    def rejoin(pair: re.Match[str]) -> str:
        """Only the source can tell a hyphen that a tokenizer set apart from a dash."""
        return f"{pair[1]}-" if f"{pair[1]}-{pair[2]}".lower() in source.lower() else pair[0]

    return _long_dashes(re.sub(r"\b(\w+) - (?=(\w+))", rejoin, text), source)


_join = _rewrite(
    (r"(?i)(?<=[a-z]) (n) ?('t)\b", r"\1\2"),
    (r"(?<=[\w.\]]) ?' ?(s|re|ve|ll|d|m|t)(?![\w'&-])", r"'\1"),
    (r"\b([Gg]on|[Ww]an) (na)\b", r"\1\2"),
    (r"\b([Gg]ot) (ta)\b", r"\1\2"),
    (r" +(?=[,;!?%)\]}。，、！？；：]|:(?![)(D/])|\.(?!\w))", ""),
    (r"(?<=[(\[{]) +|(?<=[$£€#]) +(?=\d)", ""),
    (r"(?<=\w) / (?=\w)", "/"),
    (r"(?<=[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]) +(?=[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef])", ""),
)


def _close_up(line: str, mark: str, source: str) -> str:
    """Join each quotation mark that stands alone to the word that it opens or closes."""
    inside = False

    def opens(left: str, right: str) -> bool:
        before, after = left.rpartition(" ")[2].lower(), right.partition(" ")[0].lower()
        if not before or not after or after[0] in ",.;:!?)":
            return not before
        if (starts := f" {mark}{after}" in source) != (f"{before}{mark}" in source):
            return starts
        # A lone apostrophe after an s is a plural's, as in "the girls ' room".
        return not inside and not (mark == "'" and before.endswith("s"))

    def place(found: re.Match[str]) -> str:
        nonlocal inside
        left, right = line[max(0, found.start() - 40) : found.start()], line[found.end() : found.end() + 40]
        free_left, free_right = found[1] or left[-1:] in "([", found[2] or not right[:1].isalnum()
        if free_left and free_right:
            inside = opens(left, right)
            return found[1] + mark if inside else mark + found[2]
        inside = bool(free_left) if free_left or free_right else inside
        return found[0]

    return re.sub(f"( ?){mark}( ?)", place, line)


def _spacing(text: str, source: str) -> str:
    known = _quotes(source, "").lower() if source else ""

    def rejoin(parts: re.Match[str]) -> str:
        joined = parts[0].replace(" ", "")
        stands_alone = re.search(rf"(?<![\w,.]){re.escape(joined.lower())}(?![,.]?\w)", known)
        return joined if stands_alone else parts[0]

    text = re.sub(r"\b\d+(?: ?[,.:] \d+)+|\b\w+ & \w+", rejoin, re.sub(r" {2,}", " ", text))
    lines = _join(text, source).split("\n")
    return "\n".join(_close_up(_close_up(line.strip(" "), '"', known), "'", known) for line in lines)


_tidy = _rewrite(
    (r"[\u200b\ufeff\u00ad]", ""), (r"\r\n?|[\u2028\u2029\f]", "\n"), (r"[^\S\n]+", " "), (r" ?\n\s*", "\n")
)


def _whitespace(text: str, source: str) -> str:
    return _tidy(unicodedata.normalize("NFC", text), source).strip()


def _has_case(text: str) -> bool | None:
    text = UNKNOWN_TOKEN.sub("", re.sub(r"-[LR][RSC]B-", "", text))
    return text != text.lower() if text.lower() != text.upper() else None


@dataclass(frozen=True)
class Step:
    about: str
    apply: Callable[[str, str], str]
    trait: Callable[[str], bool | None] | None = None
    """For a step that takes something away. It is needed where one system lacks this and another has it."""


STEPS = {
    "whitespace": Step("stray whitespace removed", _whitespace),
    "marks": Step("markup such as <newline>, <t> and [ WP ] removed", _marks),
    "label": Step("an opening label such as “Summary:” removed", _label),
    "unknown": Step(f"the unknown token spelt as {UNKNOWN}", _unknown),
    "brackets": Step("brackets such as -LRB- restored", _brackets),
    "quotes": Step("quotation marks made alike", _quotes),
    "dashes": Step("dashes and ellipses made alike", _dashes),
    "spacing": Step("detokenised", _spacing),
    "paragraphs": Step(
        "line breaks removed", lambda text, _: re.sub(r"\s*\n\s*", " ", text), lambda text: "\n" in text
    ),
    "ending": Step(
        "the last full stop removed",
        lambda text, _: re.sub(r"(?<!\.) ?\.\Z", "", text),
        lambda text: text.endswith("."),
    ),
    "case": Step("put in lower case", lambda text, _: text.lower(), _has_case),
}
ALWAYS = tuple(name for name, step in STEPS.items() if step.trait is None)


def clean(text: str, steps: Collection[str] = ALWAYS, *, source: str = "") -> str:
    """Apply the named steps. `source` shows which words and numbers belong together."""
    for name in (*STEPS, "whitespace"):
        if name in steps:
            text = STEPS[name].apply(text, source)
    return text


def choose_steps(texts: Mapping[str, Sequence[str]], forced: Mapping[str, bool] | None = None) -> list[str]:
    """The steps that these systems' texts need, except where `forced` turns one on or off."""
    forced = forced or {}
    basic = [name for name in ALWAYS if forced.get(name, True)]
    cleaned = [[clean(text, basic) for text in own] for own in texts.values()]

    def needed(trait: Callable[[str], bool | None]) -> bool:
        found = [[value for text in own if (value := trait(text)) is not None] for own in cleaned]
        shares = [sum(own) / len(own) for own in found if own]
        return bool(shares) and min(shares) <= 0.1 and max(shares) - min(shares) >= 0.15

    return basic + [name for name, step in STEPS.items() if step.trait and forced.get(name, needed(step.trait))]
