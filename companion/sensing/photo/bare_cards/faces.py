"""Compares the straightened face of a card with the looks that the box knows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from companion.sensing.photo.bare_cards.outlines import Array, sides_of
from companion.sensing.photo.findings import Look, Numbers

WIDTH, HEIGHT = 80, 112  # of every face, whatever the card's shape. Six digits in a row are still distinct
_RIVALS = 4  # how many of the likeliest cards are compared closely
# From red, green and blue to lightness and two opposed colours.
_OPPONENTS = np.array([[0.33, 0.42, 0.25], [0.6, -0.6, 0], [0.25, 0.25, -0.5]], np.float32)
_SUM = np.ones((1, 3), np.float32)
_FAINT = 0.06  # of the paper's brightness. Print with less contrast than this may be lost in a photo


def frame(width: int = WIDTH, height: int = HEIGHT) -> Array:
    return np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32) - 0.5


def to_face(corners: Array, width: int = WIDTH, height: int = HEIGHT) -> Array:
    return cv2.getPerspectiveTransform(corners.astype(np.float32), frame(width, height))


def transform(points: Array, homography: Array) -> Array:
    return cv2.perspectiveTransform(points.reshape(1, -1, 2).astype(float), homography).reshape(points.shape)


def straighten(picture: Array, corners: Array, width: int = WIDTH, height: int = HEIGHT) -> Array:
    """A large card is sampled finely and then averaged, so that fine stripes become an even tone."""
    times = int(np.clip(np.linalg.norm(sides_of(corners), axis=1).max() / height + 0.7, 1, 4))
    size = (width * times, height * times)
    large = cv2.warpPerspective(picture, to_face(corners, *size), size, borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(large, (width, height), interpolation=cv2.INTER_AREA)


def _blur(image: Array, sigma: float) -> Array:
    if sigma < 3:
        return cv2.GaussianBlur(image, (0, 0), sigma, borderType=cv2.BORDER_REPLICATE) if sigma else image
    small = cv2.GaussianBlur(_shrink(image, 4), (0, 0), sigma / 4)
    return cv2.resize(small, image.shape[1::-1])


def _shrink(image: Array, times: int) -> Array:
    return cv2.resize(image, None, fx=1 / times, fy=1 / times, interpolation=cv2.INTER_AREA)


def _dot(first: Array, second: Array) -> Array:
    return cv2.transform(first * second, _SUM)


def _thrice(image: Array) -> Array:
    return cv2.merge([image] * 3)


def _grow(mask: Array, radius: int) -> Array:
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)
    return np.asarray(cv2.dilate(mask.astype(np.uint8), disc) > 0)


_INSIDE = np.pad(np.ones((HEIGHT - 8, WIDTH - 8), bool), 4)  # the table's colour bleeds into the rest


class Face:
    """A card's print with the light taken out. `ink` is 0 on the paper, and `shows` is false under cover."""

    def __init__(self, rgb: Array, shows: Array) -> None:
        self.rgb, self.shows = rgb, shows & _INSIDE
        levels = rgb.astype(np.float32) + 4
        lightness = cv2.transform(levels, _SUM / 3) * self.shows
        # A closing follows the edge of a shadow, and bridges any print that is narrower than itself.
        paper = cv2.morphologyEx(_blur(lightness, 0.7), cv2.MORPH_CLOSE, np.ones((31, 31), np.uint8))
        lit = levels / _thrice(np.maximum(paper, 0.2 * paper.max() + 1))
        brightness = (lightness / np.maximum(paper, 1))[::2, ::2]
        white = lit[::2, ::2][brightness >= np.percentile(brightness, 85)].mean(axis=0)
        ink = cv2.transform(1 - np.minimum(lit / white, 1.2), _OPPONENTS)
        # What does not show takes the colour around it, so that it adds no edge.
        weight = _thrice(self.shows.astype(np.float32))
        around = _blur(ink * weight, 3) / (_blur(weight, 3) + 1e-3)
        self.ink = ink * weight + around * (1 - weight)

    @cached_property
    def detail(self) -> Array:
        """The print at half size and an even contrast, for aligning and for a first comparison."""
        half = _shrink(self.ink, 2)
        fine = _blur(half, 0.7) - _blur(half, 2.9)
        return np.asarray(fine / _thrice(np.sqrt(_blur(_dot(fine, fine), 4) + _FAINT**2)))

    @cached_property
    def energy(self) -> Array:
        """How much print there is around each pixel, as a squared contrast."""
        fine = self.ink - _blur(self.ink, 4)
        return _blur(_dot(fine, fine), 3)

    @cached_property
    def slopes(self) -> Array:
        """How the lightness of `detail` changes with each of a homography's eight terms."""
        across, down = (cv2.Sobel(self.detail[..., 0], -1, x, 1 - x, scale=1 / 8) for x in (1, 0))
        x, y = _GRID
        outward = across * x + down * y
        terms = [across * x, across * y, across, down * x, down * y, down, -outward * x, -outward * y]
        return np.reshape(terms, (8, -1)) * np.float32(HEIGHT / 4)


# Alignment works in coordinates that run from -1 to 1 down the card, so that all its terms are alike in size.
_TO_PIXELS = np.array([[HEIGHT / 2, 0, (WIDTH - 1) / 2], [0, HEIGHT / 2, (HEIGHT - 1) / 2], [0, 0, 1]])
_TO_HALF = np.array([[0.5, 0, -0.25], [0, 0.5, -0.25], [0, 0, 1]]) @ _TO_PIXELS
_FROM_PIXELS, _FROM_HALF = np.linalg.inv(_TO_PIXELS), np.linalg.inv(_TO_HALF)
_GRID = ((np.mgrid[: HEIGHT // 2, : WIDTH // 2][::-1].T - _TO_HALF[:2, 2]).T / (HEIGHT / 4)).astype(
    np.float32
)


def _warp(image: Array, homography: Array, border: int = cv2.BORDER_REPLICATE) -> Array:
    return cv2.warpPerspective(image, homography, image.shape[1::-1], borderMode=border)


def align(seen: Face, look: Face, steps: int = 8) -> Array:
    """The homography that lays the look on what is seen. Parts that disagree count for little."""
    target, source = seen.detail[..., 0].copy(), look.detail[..., 0].copy()
    usable = _shrink((seen.shows & look.shows).astype(np.float32), 2)
    warp = np.eye(3)
    for _ in range(steps):
        error = _warp(source, _TO_HALF @ warp @ _FROM_HALF) - target
        weighted = seen.slopes * (usable / (1 + cv2.blur(error * error, (7, 7)) / 0.15) ** 2).ravel()
        # The stiffness holds a card with little print near its outline.
        stiffness = 300 * np.eye(8)
        pull = weighted @ error.ravel() - stiffness @ (warp / warp[2, 2] - np.eye(3)).ravel()[:8]
        step = 1.4 * np.linalg.solve(weighted @ seen.slopes.T + stiffness, pull)
        warp = (np.eye(3) + np.append(step, 0).reshape(3, 3)) @ warp
        if np.abs(step).max() < 0.002:
            break
    return np.asarray(_TO_PIXELS @ warp @ _FROM_PIXELS)


class Comparison:
    """One look laid on a face, and given that face's light and sharpness."""

    def __init__(self, seen: Face, look: Face, numbers: Numbers) -> None:
        self.numbers, self.warp = numbers, align(seen, look)
        self.look_shows = _warp(look.shows.astype(np.uint8) * 255, self.warp, cv2.BORDER_CONSTANT) > 250
        self.shows = self.look_shows & seen.shows
        weight = self.shows.astype(np.float32)
        ink, actual = _warp(look.ink, self.warp), _blur(seen.ink, 0.7)
        sharpness = _sharpness(actual, weight)
        options = [_blur(ink, sigma) for sigma in (0, 0.7, 1.1, 1.6)]
        ink = min(options, key=lambda option: abs(_sharpness(option, weight) - sharpness))
        if ink is options[0]:
            own = _sharpness(ink, weight)
            actual = min(
                (actual, _blur(actual, 0.9)), key=lambda option: abs(_sharpness(option, weight) - own)
            )
        self.expected, self.actual = _relight(ink, actual, weight), actual
        self.error = _dot(self.expected - actual, self.expected - actual)
        self.energy = _warp(look.energy, self.warp)
        # An edge may be a little out of place, so a pixel may take any level that its neighbours have.
        beyond = np.maximum(_beyond(self.expected, actual), _beyond(actual, self.expected))
        self.fault = _dot(beyond, beyond)
        fine = self.expected - _blur(self.expected, 4)
        self.contrast = (_blur(_dot(fine, fine), 3) + seen.energy) / 2 + _FAINT**2

    def mismatch(self, shows: Array) -> Array:
        """The error around each pixel, in a patch the size of a digit, as a share of the contrast there."""
        return np.asarray(np.sqrt(_blur(self.fault / self.contrast * (shows & self.shows), 2.5)))

    @cached_property
    def agreement(self) -> float:
        """The share of the look's print that is seen in the photo."""
        printed = self.energy / (self.energy + _FAINT**2) * self.look_shows
        fits = np.exp(-_blur(self.error / self.contrast, 2.5) / 0.5) * self.shows
        return float((printed * fits).sum() / (printed.sum() + 1))


def _sharpness(ink: Array, weight: Array) -> float:
    lightness = cv2.extractChannel(ink, 0)
    soft = cv2.blur(lightness, (3, 3))
    fine, coarse = np.abs(lightness - soft), np.abs(soft - cv2.blur(soft, (7, 7)))
    return float(np.log((np.vdot(fine, weight) + 1) / (np.vdot(coarse, weight) + 1)))


def _beyond(ink: Array, other: Array) -> Array:
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    slack = 0.6  # pixels
    above, below = (other + slack * (extreme(other, cross) - other) for extreme in (cv2.dilate, cv2.erode))
    return np.asarray(np.maximum(np.maximum(ink - above, below - ink), 0))


def _relight(ink: Array, actual: Array, weight: Array) -> Array:
    """Fits a contrast and a tint that vary slowly over the card, and one saturation. No hue can change."""
    source, target, usable = _shrink(ink, 2), _shrink(actual, 2), _shrink(weight, 2)
    trust = usable
    for _ in range(3):
        total = _thrice(_blur(trust, 7) + 1e-3)
        share = _thrice(trust)
        source_mean, target_mean = _blur(source * share, 7) / total, _blur(target * share, 7) / total
        own, other = source - source_mean, target - target_mean
        joint, alone = own * other * share, own * own * share
        sums, norms = np.array(cv2.sumElems(joint)), np.array(cv2.sumElems(alone))
        usual = np.clip((sums[0] + 0.05) / (norms[0] + 0.05), 0.4, 2.2)
        saturation = np.clip((sums[1:].sum() + 0.05 * usual) / (norms[1:].sum() + 0.05) / usual, 0.65, 1.5)
        local = (_blur(joint[..., 0].copy(), 7) + 0.002 * usual) / (_blur(alone[..., 0].copy(), 7) + 0.002)
        local = local.clip(0.7 * usual, 1.4 * usual).astype(np.float32)
        gain = cv2.merge([local, local * float(saturation), local * float(saturation)])
        tint = (target_mean - gain * source_mean).clip(-0.25, 0.25)
        error = gain * source + tint - target
        trust = usable / (1 + cv2.blur(_dot(error, error), (3, 3)) / 0.15**2) ** 2
    return np.asarray(cv2.resize(gain, (WIDTH, HEIGHT)) * ink + cv2.resize(tint, (WIDTH, HEIGHT)))


@dataclass(frozen=True)
class Known:
    """What is derived from one look's image."""

    rgb: Array
    face: Face

    @cached_property
    def features(self) -> tuple[Array, Array]:
        return features_of(self.rgb, 120)


def features_of(rgb: Array, most: int) -> tuple[Array, Array]:
    """SIFT's points as x, y, size and angle, and their descriptors, each of length 1."""
    finder = cv2.SIFT.create(most, contrastThreshold=0.025)
    points, descriptors = finder.detectAndCompute(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), None)
    if not points:
        return np.zeros((0, 4)), np.zeros((0, 128), np.float32)
    places = np.array([(*point.pt, point.size, np.radians(point.angle)) for point in points])
    return places, np.sqrt(descriptors / np.maximum(descriptors.sum(axis=1, keepdims=True), 1))


@lru_cache(maxsize=256)
def _known(image: bytes) -> Known | None:
    """Returns None for a damaged image, so that it costs that one look and not the photo."""
    decoded = cv2.imdecode(np.frombuffer(image, np.uint8), cv2.IMREAD_UNCHANGED) if image else None
    if decoded is None or decoded.dtype != np.uint8 or decoded.ndim != 3:
        return None
    rgba = cv2.cvtColor(decoded, cv2.COLOR_BGRA2RGBA if decoded.shape[2] == 4 else cv2.COLOR_BGR2RGBA)
    small = cv2.resize(rgba, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)
    return Known(rgba[..., :3].copy(), Face(small[..., :3], small[..., 3] > 250))


class Gallery:
    """The looks of a box's cards."""

    def __init__(self, looks: Sequence[Look]) -> None:
        usable = [
            (look.numbers, known) for look in looks if look.kind == "card" and (known := _known(look.image))
        ]
        self.names, self.looks = [name for name, _ in usable], [known for _, known in usable]
        self._details = np.array([known.face.detail.ravel() for known in self.looks])
        self._squares = np.array([_dot(known.face.detail, known.face.detail).ravel() for known in self.looks])
        self._thumbnails = np.array([_thumbnail(known.face.rgb) for known in self.looks])

    @property
    def aspect(self) -> float:
        return float(np.median([known.rgb.shape[0] / known.rgb.shape[1] for known in self.looks]))

    def glance(self, picture: Array, outlines: Array) -> tuple[Array, Array]:
        """Each outline's best rough correlation with a look, and the outline turned to match it."""
        scores = np.zeros((len(outlines), 4))
        for at, outline in enumerate(outlines):
            for turn in (0, 1):
                seen = _thumbnail(
                    straighten(picture, np.roll(outline, -turn, axis=0), WIDTH // 2, HEIGHT // 2)
                )
                scores[at, turn::2] = [
                    np.tensordot(self._thumbnails, each, 3).max() for each in (seen, seen[::-1, ::-1])
                ]
        upright = [
            np.roll(outline, -turn, axis=0)
            for outline, turn in zip(outlines, scores.argmax(axis=1), strict=True)
        ]
        return scores.max(axis=1), np.reshape(upright, (-1, 4, 2))

    def ranked(self, seen: Face, shows: Array) -> list[tuple[float, int]]:
        """Each card's likeliest look with its correlation, the best first."""
        weight = _shrink(shows.astype(np.float32), 2)
        detail = seen.detail * weight[..., None]
        norms = np.sqrt((self._squares @ weight.ravel()) * np.vdot(detail, seen.detail) + 1)
        scores = self._details @ detail.ravel() / norms
        best: dict[Numbers, tuple[float, int]] = {}
        for at in np.argsort(-scores):
            best.setdefault(self.names[at], (float(scores[at]), int(at)))
        return list(best.values())

    def compare(self, seen: Face, at: int) -> Comparison:
        return Comparison(seen, self.looks[at].face, self.names[at])

    def outlines_by_print(self, picture: Array) -> Array:
        """Where several of a look's features agree that it lies. This needs no edge."""
        scale = min(1, 800 / max(picture.shape))
        places, descriptors = features_of(
            cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), 1500
        )
        found = []
        fullest = sorted(range(len(self.looks)), key=lambda at: self.looks[at].face.shows.sum())
        for known in {self.names[at]: self.looks[at] for at in fullest}.values():
            own, own_descriptors = known.features
            if len(own) < 3 or len(places) < 3:
                continue
            alike = descriptors @ own_descriptors.T
            pairs = np.argwhere((alike > 0.86) & (alike > alike.max(axis=1, keepdims=True) - 0.03))
            pairs = pairs[np.argsort(-alike[*pairs.T])[:200]]
            there, here = places[pairs[:, 0]], own[pairs[:, 1]]
            # As complex numbers, each pair of features gives a turn and a scale, and so predicts the others.
            turns = there[:, 2] / here[:, 2] * np.exp(1j * (there[:, 3] - here[:, 3]))
            seen, shown = there[:, 0] + 1j * there[:, 1], here[:, 0] + 1j * here[:, 1]
            apart = (shown - shown[:, None]) * turns[:, None]
            agree = np.abs(seen - seen[:, None] - apart) < 3 + 0.25 * np.abs(apart)
            agree &= np.abs(turns / turns[:, None] - 1) < 0.35
            for _ in range(2):
                if not agree.any() or (group := agree[agree.sum(axis=1).argmax()].copy()).sum() < 3:
                    break
                agree[:, group] = False
                fit = cv2.estimateAffine2D if group.sum() >= 8 else cv2.estimateAffinePartial2D
                affine, inliers = fit(here[group, :2].copy(), there[group, :2].copy(), maxIters=100)
                if affine is not None and np.isfinite(affine).all():
                    corners = frame(*known.rgb.shape[1::-1]) @ affine[:, :2].T + affine[:, 2]
                    found.append((len(np.unique(seen[group][inliers.ravel() > 0])), corners / scale))
        found.sort(key=lambda each: -each[0])
        return np.reshape([corners for votes, corners in found[:40] if votes >= 3], (-1, 4, 2))


def _thumbnail(rgb: Array) -> Array:
    small = cv2.resize(rgb, (WIDTH // 4, HEIGHT // 4), interpolation=cv2.INTER_AREA)[1:-1, 1:-1]
    levels = cv2.transform(np.log(small.astype(np.float32) + 30), _OPPONENTS)
    fine = _blur(levels, 0.5) - _blur(levels, 2)
    fine /= _thrice(np.sqrt(_blur(_dot(fine, fine), 2) + _FAINT**2))
    return np.asarray(fine / (np.linalg.norm(fine) + 1e-3))


def find_cover(best: Comparison, seen: Face, broken: Array) -> Array:
    """Where something lies on the card. `broken` is what the gaps in its outline enclose.

    Cover is wider than a printed stroke, and either reaches in from outside or is round like a thaler. Any
    other difference is taken for print, and counts against the look.
    """
    hidden = ~seen.shows & _INSIDE
    mismatched = best.mismatch(seen.shows) > 0.55
    wide = _opened((best.fault > 0.1**2) & best.shows | hidden, 4) & seen.shows
    _, labels = cv2.connectedComponents((mismatched | wide).astype(np.uint8))
    from_outside = np.isin(labels, labels[_grow(hidden, 2) | broken | (wide & _grow(~_INSIDE, 1))]) & (
        labels > 0
    )
    core = (
        from_outside & (wide | broken | _opened(mismatched | hidden, 9))
        | _opened(mismatched, 14)
        | _opened(wide, 10)
    )
    return _grow(_grow(core | hidden, 6) & (mismatched | wide), 3)


def _opened(mask: Array, radius: int) -> Array:
    """The parts of the mask into which a disc of that radius fits."""
    depth = cv2.distanceTransform(mask.astype(np.uint8), cv2.DIST_L2, 3)
    return np.asarray(cv2.distanceTransform((depth <= radius).astype(np.uint8), cv2.DIST_L2, 3) <= radius)


class Lead(NamedTuple):
    """How one look compares with another where the two differ."""

    margin: float  # the log of how much smaller its error is there
    shown: float  # the share of that difference which is in sight
    spread: float  # the share of the card over which they differ


def lead_of(first: Comparison, second: Comparison, shows: Array) -> Lead:
    gap = first.expected - second.expected
    differ = _blur(_dot(gap, gap), 1.0) * (first.look_shows & second.look_shows)
    weight = differ * differ
    shown, whole = weight * shows, weight.sum() + 1e-9
    own, other = (np.vdot(shown, each.error) / (shown.sum() + 1e-9) + 0.03**2 for each in (first, second))
    return Lead(
        float(np.log(other / own)), float(shown.sum() / whole), float(differ.sum() ** 2 / whole / weight.size)
    )


@dataclass(frozen=True)
class Evidence:
    best: Comparison
    shows: Array
    leads: dict[Numbers, Lead]
    known: int

    @cached_property
    def chances(self) -> dict[Numbers, float]:
        worst = float(self.best.mismatch(self.shows).max())
        lead = min((each.margin for each in self.leads.values()), default=0)
        odds = {
            name: float(np.exp(-4 * max(each.margin, 0) * min(1, each.shown / 0.3)))
            for name, each in self.leads.items()
        }
        odds[self.best.numbers] = 1.0
        unknown = min((worst / (0.45 + 0.2 * max(lead, 0))) ** 8, 1.0 if self.best.agreement > 0.25 else 100)
        total = sum(odds.values()) + unknown
        return {name: round(odd / total, 4) for name, odd in odds.items() if odd / total > 0.001}


def weigh(gallery: Gallery, seen: Face, broken: Array) -> Evidence:
    ranked = gallery.ranked(seen, seen.shows)
    best = gallery.compare(seen, ranked[0][1])
    cover = find_cover(best, seen, broken)
    if (cover & seen.shows).sum() > 0.02 * cover.size:
        seen = Face(seen.rgb, seen.shows & ~cover)
        ranked = gallery.ranked(seen, seen.shows)
        best = gallery.compare(seen, ranked[0][1])
    shows = seen.shows & ~cover
    rivals = [best, *(gallery.compare(seen, at) for _, at in ranked[1:_RIVALS])]
    for rival in rivals[1:]:
        if lead_of(rival, best, shows).margin > 0:
            best = rival
    leads = {rival.numbers: lead_of(best, rival, shows) for rival in rivals if rival is not best}
    return Evidence(best, shows, leads, len(ranked))
