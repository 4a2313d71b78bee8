"""A second scorer for a tally, slow and plain, that shares no code with the rules."""

CORNERS = ["a1", "a8", "h1", "h8"]


def is_refused(tally):
    most_inuit = 5 if len(tally["tribes"]) == 2 else 3
    igloos = [square for tribe in tally["tribes"] for square in tribe["igloos"]]
    faults = [square in CORNERS for square in tally["ice"]]
    faults += [square not in tally["ice"] or igloos.count(square) > 1 for square in igloos]
    for tribe in tally["tribes"]:
        faults += [len(tribe["inuit"]) > most_inuit, len(tribe["igloos"]) > 2]
        faults += [square not in tally["ice"] + CORNERS for square in tribe["inuit"]]
        faults += [value not in (1, 2, 3, 4) for value in tribe["catch"]]
    return any(faults)


def islands(ice):
    found = []
    for tile in ice:
        touched = [
            island
            for island in found
            if any(abs(ord(tile[0]) - ord(at[0])) + abs(int(tile[1]) - int(at[1])) == 1 for at in island)
        ]
        found = [island for island in found if island not in touched] + [{tile}.union(*touched)]
    return found


def result(tally, expert):
    """The scores and the winners."""
    catches = [sum(tribe["catch"]) for tribe in tally["tribes"]]
    scores = list(catches)
    for island in islands(tally["ice"]):
        worth = min(21, sum(range(len(island) + 1))) if expert else len(island)
        strengths = [
            len([square for square in tribe["inuit"] + tribe["igloos"] * 2 if square in island])
            for tribe in tally["tribes"]
        ]
        lesser = [strength for strength in strengths if strength < max(strengths)]
        for seat, strength in enumerate(strengths):
            if strength == 0:
                continue
            if strength == sum(strengths) and not expert:
                scores[seat] += worth * worth
            elif strength == max(strengths):
                scores[seat] += worth
            elif strength == max(lesser):
                scores[seat] += worth // 2
    leaders = [seat for seat, score in enumerate(scores) if score == max(scores)]
    return tuple(scores), tuple(s for s in leaders if all(catches[s] >= catches[other] for other in leaders))
