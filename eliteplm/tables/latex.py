"""A table for a paper. It needs the booktabs and graphicx packages."""

import re

from eliteplm.tables.table import Shown, Table

_MATHS = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi "
    "omega Delta Sigma Omega geq leq approx times rightarrow downarrow"
)
_SPECIAL = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # At the start of a row, these would be read as arguments of the \\ or the rule before it.
    "[": "{[}",
    "*": "{*}",
    "–": "--",
    "“": "``",
    "”": "''",
    **{sign: rf"$\{name}$" for sign, name in zip("αβγδεζηθικλμνξπρστυφχψωΔΣΩ≥≤≈×→↓", _MATHS.split(), strict=True)},
    "−": "$-$",
}


def escape_latex(text: str) -> str:
    text = "".join(
        _SPECIAL.get(character, "-{}" if character == "-" else character) for character in " ".join(text.split())
    )
    return re.sub(
        r"[^\x00-\xffčćěğıłńňőřśşšůűźżžČŁŠŽ‘’—…]+|[«»ðþÐÞ]", _beyond_pdflatex, re.sub(r"-\{\}(?!-)", "-", text)
    )


def _beyond_pdflatex(match: re.Match[str]) -> str:
    """XeLaTeX and LuaLaTeX get the text. pdflatex would stop at it, so it gets the code points."""
    codes = " ".join(f"U+{ord(character):04X}" for character in match[0])
    return rf"\ifdefined\Umathcode {match[0]}\else({codes})\fi{{}}"


def _value(shown: Shown) -> str:
    text = escape_latex(shown.text)
    text = text.replace("-", "$-$") if shown.is_number and shown.text.startswith("-") else text
    return {"best": rf"\textbf{{{text}}}", "second": rf"\underline{{{text}}}", None: text}[shown.mark]


def to_latex(table: Table) -> str:
    body = []
    for row in table.rows:
        shown = [row.show(column) for column in table.columns]
        if row.starts_group:
            body.append(r"\midrule")
        body.append(" & ".join([escape_latex(row.label), *map(_value, shown)]) + r" \\")
        if any(cell.interval for cell in shown):
            intervals = [cell.interval and rf"{{\scriptsize {cell.interval.replace('-', '$-$')}}}" for cell in shown]
            body[-1] += "[-2pt]"
            body.append(" & ".join(["", *intervals]) + r" \\[1pt]")
    columns = "l" + "".join("l" if table.is_text(column) else "c" for column in table.columns)
    warnings = [rf"\textbf{{{escape_latex(warning)}}}" for warning in table.warnings]
    caption = [*warnings, *map(escape_latex, (table.caption, *table.caveats))]
    comments = [note for note in (*table.notes, *table.signature_lines) if note not in table.caveats]
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}",
        *(f"% {' '.join(note.split())}" for note in comments),
        r"\begin{table*}[t]",
        r"\centering\small",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        " & ".join(escape_latex(column.label) for column in (table.heading, *table.columns)) + r" \\",
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}}",
        rf"\caption{{{' '.join(caption)}}}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"
