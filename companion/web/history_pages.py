"""The history: past games, players and their ratings."""

from flask import Blueprint

from companion.web import history_data, history_views

blueprint = Blueprint("history", __name__)
blueprint.register_blueprint(history_views.blueprint)
blueprint.register_blueprint(history_data.blueprint)
