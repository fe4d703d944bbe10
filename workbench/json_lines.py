"""JSON Lines that every program reads a record at a time."""

import json


def json_line(**record: object) -> str:
    line = json.dumps(record, ensure_ascii=False)
    # JSON allows these three unescaped, but many programs end a line at them.
    for character in "\x85\u2028\u2029":
        line = line.replace(character, f"\\u{ord(character):04x}")
    return line + "\n"
