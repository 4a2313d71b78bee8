"""Backups, from the owner's page."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from flask import Blueprint, Response, abort, render_template, request
from flask.blueprints import BlueprintSetupState
from flask.typing import ResponseReturnValue

from companion.rules.schema import Strict, parse
from companion.storage.backups.upload import MAX_UPLOAD_BYTES, PIECE_BYTES
from companion.storage.errors import DISK_ERRORS, BackupError, NoRoom, StorageError
from companion.web.access import body, followed_a_link, require_owner, venue, visitor
from companion.web.owner.tables import sign_in_page

blueprint = Blueprint("backups", __name__)


class _Restore(Strict):
    number: int | None  # of a kept backup, or None for the upload


@blueprint.record_once
def report_failures(setup: BlueprintSetupState) -> None:
    """Any request may be the first to meet a full disk or damage, so the keeper hears before its sender."""

    def report(answer: Callable[[Exception], Any], error: Exception) -> Any:
        return answer(venue().keeper.hear_of(error))

    for kind in (StorageError, *DISK_ERRORS):
        setup.app.register_error_handler(
            kind, partial(report, setup.app.error_handler_spec[None][None][kind])
        )


@blueprint.errorhandler(BackupError)
def refuse(error: BackupError) -> ResponseReturnValue:
    status, code = (507, "no-room") if isinstance(error, NoRoom) else (400, "bad-backup")
    if followed_a_link():
        return render_template("error.html", message=str(error)), status
    return {"error": str(error), "code": code}, status


@blueprint.get("/owner/backups")
def page() -> ResponseReturnValue:
    if visitor().role != "owner":
        return sign_in_page(), 401
    with venue().unlocked(may_restore=True):
        kept = [(backup, backup.manifest()) for backup in venue().keeper.shelf.all()]
    limits = {"limit": MAX_UPLOAD_BYTES, "piece": PIECE_BYTES}
    return render_template("backups.html", venue=venue(), kept=kept, page=limits)


@blueprint.get("/_owner/backups/now.zip")
@blueprint.get("/_owner/backups/<int:number>.zip")
def download(number: int | None = None) -> ResponseReturnValue:
    require_owner()
    with venue().unlocked(may_restore=True):
        blocks = venue().keeper.export(number)
    name = f"igloo-backup-{number or time.strftime('%Y-%m-%d')}.zip"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(blocks, mimetype="application/zip", headers=headers)


@blueprint.delete("/_owner/backups/<int:number>")
def delete(number: int) -> ResponseReturnValue:
    require_owner()
    with venue().unlocked(may_restore=True):
        venue().keeper.delete(number)
    return {}


@blueprint.put("/_owner/backups/upload")
def upload() -> ResponseReturnValue:
    require_owner()
    size, offset = request.args.get("size", 0, type=int), request.args.get("offset", 0, type=int)
    request.max_content_length = MAX_UPLOAD_BYTES if size > MAX_UPLOAD_BYTES else PIECE_BYTES
    if size > MAX_UPLOAD_BYTES:
        abort(413)
    piece = request.get_data()
    with venue().unlocked(may_restore=True):
        venue().keeper.receive(piece, offset, size)
    return {}


@blueprint.post("/_owner/backups/restore")
def restore() -> ResponseReturnValue:
    require_owner()
    number = parse(_Restore, body()).number
    with venue().unlocked(may_restore=True):
        venue().keeper.restore(number)
    return {}


@blueprint.delete("/_owner/backups/news")
def dismiss() -> ResponseReturnValue:
    require_owner()
    venue().alerts.dismiss()
    return {}
