"""The server in this process, with a station's reports made by hand and a clock that stands still."""

import contextlib
import functools
import io
import json
import uuid

from companion.igloo_pop.observations import CardTag, IglooTag
from companion.jobs import Jobs
from companion.runtime import open_runtime
from companion.sensing.evidence import Evidence, same
from companion.sensing.motion_log import format_log
from companion.sensing.shake.features import measure
from companion.station.reports import ColourTag
from companion.views import Viewpoint
from companion.web.app import create_app
from firmware.link import _files
from firmware.shake_detector import DetectedShake
from tests.processes import OWNER_KEY
from tests.records import header
from tests.shakes import recording, shake


@functools.cache
def _measured(count, seed):
    return measure(recording(count, seed), to_learn=False)


class App(contextlib.ExitStack):
    def __init__(self, data, owner_key=OWNER_KEY):
        super().__init__()
        self.data = data
        self.now = 1000.0
        self.table_id = 1
        self.runtime = self.enter_context(open_runtime(data, owner_key, lambda: self.now))
        self.jobs = Jobs(self.runtime)
        self.flask = create_app(self.runtime, lambda: "http://igloo.test")
        self.signal = self.parts.equipped[1].station.signal()
        self.owner = self.client(self.parts.keys.owner_key)
        self.station = self.client((data / "station.key").read_text().strip())

    @property
    def parts(self):
        return self.runtime.application

    @property
    def table(self):
        return self.parts.tables.get(self.table_id)

    @property
    def box(self):
        return self.parts.equipped[self.table_id].box

    def wait(self, seconds):
        """Moves the clock on, and lets the ticker and the backups have their turn."""
        self.now += seconds
        self.jobs.tick()
        self.runtime.backups.do_what_is_due()

    def client(self, key=None):
        client = self.flask.test_client()
        if key:
            client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {key}"
        return client

    def phone(self, table=None):
        client = self.client()
        client.get(f"/join/{(table or self.table).join_code}")
        return client

    def start_game(self, players=3, **options):
        return self.owner.post("/api/games?table=1", json=header(players, **options)).headers["Location"]

    def play(self, event):
        return self.owner.post(f"/api/games/{self.table.game.id}/events", json=event)

    def chore(self, kind, **more):
        return self.owner.post("/_owner/tables/1/chore", json={"type": kind, **more})

    def supply(self, kind, **more):
        report = {"id": uuid.uuid4().hex, "round": self.view()["round"]}
        return self.owner.post("/_table/1/check", json={**report, "observation": {"kind": kind, **more}})

    def view(self):
        return json.loads(json.dumps(self.table.channel.view(Viewpoint())))

    def owner_view(self):
        return self.parts.equipped[1].station.owner_channel.view(Viewpoint())

    def claims(self):
        claims = self.view()["game"]["state"]["claims"]
        return [(claim["player"], claim["card"]["numbers"], claim["igloo"]) for claim in claims]

    def report(self, kind, files=None, report_id=None, age=0.0, status=None, **more):
        """Returns the beep; the whole answer is in `signal`."""
        report = {
            "id": report_id or uuid.uuid4().hex,
            "age": age,
            "round": self.signal["round"],
            **(status or {}),
        }
        form = {"report": json.dumps({**report, "observation": {"kind": kind, **more}})}
        form |= {field: (io.BytesIO(data), name) for field, (name, data) in (files or {}).items()}
        self.signal = self.station.post("/_station/reports", data=form).json
        return self.signal["beep"]

    def tap(self, card=None, colour=None, igloo=None, **more):
        tag = CardTag(card=card) if card else ColourTag(colour=colour) if colour else IglooTag(igloo=igloo)
        uid = uuid.uuid5(uuid.NAMESPACE_OID, repr(tag)).hex[:14]
        self.box.set_tag(uid, tag)
        return self.report("tag", uid=uid, **more)

    def press(self, button, **more):
        is_colour = button not in ("confirm", "take-back")
        return self.report("colour", colour=button, **more) if is_colour else self.report(button, **more)

    def shake(self, count, seed=100, final=True, shake_id=None, motion=True, **more):
        made = shake(count, seed)
        cut = DetectedShake("", 0.0, final, made.sound, 48_000, made.motion if motion else None, 1000)
        return self.report("shake", _files(cut), shake=shake_id or uuid.uuid4().hex, final=final, **more)

    def ring(self, motion, **more):
        """The press and the ring take their time."""
        self.now += 3
        return self.report("ring", {"motion": ("ring.csv", format_log(motion, 1000))}, **{"age": 1.6, **more})

    def seed_heard_as(self, count, sure, after=99):
        """A shake of that igloo that the cradle gets right, and is sure of or torn about."""
        for seed in range(after + 1, after + 60):
            evidence = self.box.calibration.model.evidence_of(_measured(count, seed))
            if isinstance(evidence, Evidence):
                chance = same([evidence]).probabilities[count]
                if chance > 0.999 if sure else 0.3 < chance < 0.85:
                    return seed
        raise AssertionError(f"no shake of {count} is heard with sure={sure}")
