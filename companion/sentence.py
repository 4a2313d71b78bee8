"""English for people, from either process: sentences that can be translated, and failures."""

Fact = str | int | float


class Failure(Exception):
    """Its text is one line that names the cause. A command prints it, and exits with 1."""


class Sentence(str):
    """An English string that keeps its template and facts."""

    template: str
    facts: dict[str, Fact]


def sentence(template: str, /, **facts: object) -> Sentence:
    """Marks English for translation. Without facts, its blanks are left for `t` to fill."""
    kept = {name: fact if isinstance(fact, Fact) else str(fact) for name, fact in facts.items()}
    made = Sentence(template.format(**kept) if kept else template)
    made.template, made.facts = template, kept
    return made
