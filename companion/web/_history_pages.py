"""The history: past games, players and their ratings."""

from flask import Blueprint

from companion.web import _history_data, _history_views

blueprint = Blueprint("history", __name__)
blueprint.register_blueprint(_history_views.blueprint)
blueprint.register_blueprint(_history_data.blueprint)
