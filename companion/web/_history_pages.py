"""The history: past games, players and their ratings."""

from flask import Blueprint

blueprint = Blueprint("history", __name__)
