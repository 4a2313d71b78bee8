"""Backups, from the owner's page."""

import time

from flask import Blueprint, Response, abort, render_template, request
from flask.typing import ResponseReturnValue

from companion.rules.schema import Strict
from companion.storage.backups.service import MAX_UPLOAD_BYTES, PIECE_BYTES
from companion.web.access import application, body_as

blueprint = Blueprint("backups", __name__)


class _Restore(Strict):
    number: int | None  # of a kept backup, or None for the upload


@blueprint.get("/owner/backups")
def page() -> ResponseReturnValue:
    kept = [(backup, backup.manifest()) for backup in application().backups.local.all()]
    limits = {"limit": MAX_UPLOAD_BYTES, "piece": PIECE_BYTES}
    return render_template("backups.html", alerts=application().alerts, kept=kept, page=limits)


@blueprint.get("/_owner/backups/now.zip")
@blueprint.get("/_owner/backups/<int:number>.zip")
def download(number: int | None = None) -> ResponseReturnValue:
    blocks = application().backups.export(number)
    name = f"igloo-backup-{number or time.strftime('%Y-%m-%d')}.zip"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(blocks, mimetype="application/zip", headers=headers)


@blueprint.delete("/_owner/backups/<int:number>")
def delete(number: int) -> ResponseReturnValue:
    application().backups.delete(number)
    return {}


@blueprint.put("/_owner/backups/upload")
def upload() -> ResponseReturnValue:
    size, offset = request.args.get("size", 0, type=int), request.args.get("offset", 0, type=int)
    request.max_content_length = MAX_UPLOAD_BYTES if size > MAX_UPLOAD_BYTES else PIECE_BYTES
    if size > MAX_UPLOAD_BYTES:
        abort(413)
    application().backups.receive(request.get_data(), offset, size)
    return {}


@blueprint.post("/_owner/backups/restore")
def restore() -> ResponseReturnValue:
    application().backups.restore(body_as(_Restore).number)
    return {}


@blueprint.delete("/_owner/backups/news")
def dismiss() -> ResponseReturnValue:
    application().alerts.dismiss()
    return {}
