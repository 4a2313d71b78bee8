"""The sticker sheet for a table's deck. It holds no secret, so anyone may print it."""

from flask import Blueprint, Response

from companion.sensing.photo.sheet import sticker_sheet
from companion.web.access import application
from companion.words.language import retell

blueprint = Blueprint("stickers", __name__)


@blueprint.get("/tables/<int:table_id>/stickers-<any(a4, letter):paper>.pdf")
def sheet(table_id: int, paper: str) -> Response:
    table = application().tables.get(table_id)
    cards = [(card.numbers, card.copy) for card in application().at(table.id).box.deck]
    return Response(sticker_sheet(cards, paper, retell), mimetype="application/pdf")
