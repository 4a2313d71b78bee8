"""English that can still be put into another language. It is here because both processes may import this."""

Fact = str | int | float


class Sentence(str):
    """Reads as the finished English, and remembers what it was made from."""

    template: str
    facts: dict[str, Fact]


def sentence(template: str, /, **facts: object) -> Sentence:
    """Marks English for the catalogues. Without facts, its blanks stay open for `t` to fill."""
    kept = {name: fact if isinstance(fact, Fact) else str(fact) for name, fact in facts.items()}
    made = Sentence(template.format(**kept) if kept else template)
    made.template, made.facts = template, kept
    return made
