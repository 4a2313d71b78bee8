"""The history: past games, players and their ratings."""

from flask import Blueprint

from companion.web.owner import history, history_api

blueprint = Blueprint("history", __name__)
blueprint.register_blueprint(history.blueprint)
blueprint.register_blueprint(history_api.blueprint)
