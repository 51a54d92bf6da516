"""Turns the lines of calls.txt into expressions over the table "sample"."""

import itertools
import random
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from interop.sql.tables import COLUMNS_PER_POOL, POOLS, blocks

INTEGERS = ["tinyint", "smallint", "int", "bigint"]
EXACT = [*INTEGERS, "decimal", "whole", "fine"]
NUMBERS = [*EXACT, "float", "double"]
INSTANTS = ["date", "timestamp", "ntz"]
ITEMS = ["int", "double", "string", "date", "decimal", "struct"]
ORDERED = [*NUMBERS, *INSTANTS, "boolean", "string", "binary", "ints", "struct"]
CLASSES = {
    "integer": INTEGERS,
    "exact": EXACT,
    "real": ["float", "double"],
    "number": NUMBERS,
    "tame": ["count", "measure", "wild", "price"],
    "instant": INSTANTS,
    "item": ITEMS,
    "list": [*(item + "s" for item in ITEMS), "grid"],
    "ordered": ORDERED,
    "any": [*ORDERED, "strings", "structs", "map"],
    "span": [
        f"INTERVAL {span}" for span in ["1 MONTH", "-13 MONTHS", "2 DAYS", "36 HOURS", "'1 02:03:04.5' DAY TO SECOND"]
    ],
    "frame": [
        "",
        "ROWS 2 PRECEDING",
        "ROWS BETWEEN 1 PRECEDING AND 2 FOLLOWING",
        "ROWS BETWEEN 3 PRECEDING AND 2 PRECEDING",
        "ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING",
        "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING",
        "RANGE BETWEEN 5 PRECEDING AND 3 FOLLOWING",
    ],
}
PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
# A whole query costs Spark ten times what a scalar expression does.
MOST_SCALAR_FORMS, MOST_QUERY_FORMS = 24, 5


class Call(NamedTuple):
    mode: str
    function: str
    sql: str


def templates() -> Iterator[Call]:
    for mode, *lines in blocks("calls.txt"):
        for line in re.sub(r"(:?)\n +", lambda end: ": " if end[1] else " ; ", "\n".join(lines)).splitlines():
            names, _, forms = line.partition(": ")
            for name, form in itertools.product(names.split(), forms.split(" ; ")):
                yield Call(mode, name, form.replace("@", name))


def calls(seed: int) -> Iterator[Call]:
    """Each template has its own random numbers, so that a new line leaves the other calls as they were."""
    for template in templates():
        rng = random.Random(f"{seed} {template}")
        scalar = template.mode == "scalar"
        every = forms(template.sql)
        texts = []
        for form in rng.sample(every, min(len(every), MOST_SCALAR_FORMS if scalar else MOST_QUERY_FORMS)):
            texts.append(filled(form, rng, constants=False))
            # Constant arguments take other paths. A call with few forms gets more tries.
            texts += [filled(form, rng, constants=True) for _ in range(max(1, 6 // len(every)) * scalar)]
        yield from (template._replace(sql=text) for text in dict.fromkeys(texts))


def forms(template: str) -> list[str]:
    """Makes every choice of a class or a text, and leaves placeholders that name one block of values each."""
    for found in PLACEHOLDER.finditer(template):
        before, after, name = template[: found.start()], template[found.end() :], found[1].lstrip("=:")
        if "|" in name:
            return [form for text in found[1].split("|") for form in forms(before + text + after)]
        if (bound := name.removesuffix("s")).isupper():
            return [form for pool in CLASSES[bound.lower()] for form in forms(rebound(template, bound, pool))]
        if name in CLASSES:
            texts = [found[0].replace(name, choice) if choice in POOLS else choice for choice in CLASSES[name]]
            return [form for text in texts for form in forms(before + text + after)]
    return [template]


def rebound(template: str, name: str, pool: str) -> str:
    return re.sub(rf"(\{{[=:]?){name}(?=s?\}})", rf"\g<1>{pool}", template)


def filled(form: str, rng: random.Random, constants: bool) -> str:
    """With constants, one argument stays a column, so that neither engine can answer while it plans."""
    free = [found.start() for found in PLACEHOLDER.finditer(form) if found[1] in POOLS]
    kept = rng.choice(free) if free else None
    uses = Counter[str]()

    def argument(found: re.Match[str]) -> str:
        name = found[1].lstrip("=:")
        if found[1][0] == "=" or constants and found.start() in free and found.start() != kept:
            return rng.choice(POOLS[name].literals())
        uses[name] += 1
        return f"{name}_{(uses[name] - 1) % COLUMNS_PER_POOL}"

    return PLACEHOLDER.sub(argument, form)
