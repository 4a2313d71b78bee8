"""Backups, from the owner's page."""

from flask import Blueprint

blueprint = Blueprint("backups", __name__)
