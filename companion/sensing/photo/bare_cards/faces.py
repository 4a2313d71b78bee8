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
_LOG = np.log(np.arange(256, dtype=np.float32) + 30)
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
        self.is_overexposed = bool(((rgb[..., 1] > 248) & self.shows).sum() > 0.2 * self.shows.sum())
        levels = rgb.astype(np.float32) + 4
        lightness = cv2.transform(levels, _SUM / 3) * self.shows
        # A closing follows the edge of a shadow, and bridges any print that is narrower than itself.
        paper = cv2.morphologyEx(_blur(lightness, 0.7), cv2.MORPH_CLOSE, np.ones((31, 31), np.uint8))
        lit = levels / _thrice(_blur(np.maximum(paper, 0.2 * paper.max() + 1), 1.5))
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
        gain = _shrink(self.shows.astype(np.float32), 2) / np.sqrt(_blur(_dot(fine, fine), 4) + _FAINT**2)
        return np.asarray(fine * _thrice(gain))

    @cached_property
    def turned(self) -> "Face":
        """The same face upside down."""
        return Face(cv2.flip(self.rgb, -1), self.shows[::-1, ::-1])

    @cached_property
    def fine(self) -> Array:
        return np.asarray(self.ink - _blur(self.ink, 4))

    @cached_property
    def energy(self) -> Array:
        """How much print there is around each pixel, as a squared contrast."""
        return _blur(_dot(self.fine, self.fine), 3)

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
        if seen.is_overexposed:
            ink = _burnt_out(ink, actual, weight)
        self.seen, self.look = seen, look
        self.expected, self.actual = _relight(ink, actual, weight), actual
        self.residual = _without_shade(self.expected - actual, 0.5)
        self.error = _dot(soft := _blur(self.residual, 1), soft)

    @cached_property
    def printed(self) -> Array:
        """From 0 where the look is blank to 1 where it has print."""
        energy = _warp(self.look.energy, self.warp)
        return np.asarray(energy / (energy + 2 * _FAINT**2) * self.look_shows)

    @cached_property
    def fault(self) -> Array:
        """The squared error, where an edge may be a little out of place."""
        actual = self.expected - _without_shade(self.expected - self.actual, 0.75)
        beyond = np.maximum(_beyond(self.expected, actual), _beyond(actual, self.expected))
        return np.asarray(_dot(beyond, beyond) * self.shows)

    @cached_property
    def contrast(self) -> Array:
        fine = self.expected - _blur(self.expected, 4)
        return np.asarray((_blur(_dot(fine, fine), 3) + self.seen.energy) / 2 + _FAINT**2)

    def mismatch(self, shows: Array) -> Array:
        """The error around each pixel, in a patch the size of a digit, as a share of the contrast there."""
        return np.asarray(np.sqrt(_blur(self.fault / self.contrast * shows, 2.5)))

    @cached_property
    def fits(self) -> Array:
        """From 0 to 1, how well the two patterns correlate around each pixel."""
        own, other = (each - _blur(each, 3) for each in (self.expected, self.actual))
        joint, alone = _dot(own, other) * self.shows, (_dot(own, own) + _dot(other, other)) * self.shows
        correlation = 2 * _blur(joint, 3) / (_blur(alone, 3) + 0.02**2)
        return np.asarray(np.clip((correlation - 0.55) / 0.3, 0, 1) * self.shows)

    @cached_property
    def agreement(self) -> float:
        """The share of the look's print that is seen in the photo."""
        return float(np.vdot(self.printed, self.fits) / (self.printed.sum() + 1))


def _burnt_out(ink: Array, other: Array, weight: Array) -> Array:
    """Overexposes the ink by as much as makes it most like the other."""
    levels, target = 1 - cv2.transform(ink, np.linalg.inv(_OPPONENTS)), other * _thrice(weight)
    options = [cv2.transform(1 - np.minimum(levels * gain, 1), _OPPONENTS) for gain in (1, 1.2, 1.5, 1.9)]
    return max(
        options,
        key=lambda each: float(np.vdot(each, target) / (np.linalg.norm(each * _thrice(weight)) + 1e-6)),
    )


def _without_shade(residual: Array, share: float) -> Array:
    """Takes out that share of any broad difference in lightness, which may be a shadow or a gleam."""
    lightness = cv2.extractChannel(residual, 0)
    return cv2.insertChannel(lightness - share * _blur(lightness, 3), residual, 0)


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
    fine = source - _blur(source, 2)
    # The tint is judged mostly where there is no print, or it would stand in for a figure's shading.
    trust, blank = usable, 0.03 + 1 / (1 + _blur(_dot(fine, fine), 2) / 0.04**2) ** 2
    for _ in range(2):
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
        paper = _thrice(trust * blank)
        tint = (_blur((target - gain * source) * paper, 7) / (_blur(paper, 7) + 1e-5)).clip(-0.25, 0.25)
        error = gain * source + tint - target
        trust = usable / (1 + cv2.blur(_dot(error, error), (3, 3)) / 0.15**2) ** 2
    return np.asarray(cv2.resize(gain, (WIDTH, HEIGHT)) * ink + cv2.resize(tint, (WIDTH, HEIGHT)))


@dataclass(frozen=True)
class Known:
    """What is derived from one look's image."""

    rgb: Array
    face: Face

    @cached_property
    def thumbnail(self) -> Array:
        return _thumbnail(self.face.rgb, self.face.shows.astype(np.uint8))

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


class Candidate(NamedTuple):
    numbers: Numbers
    likeness: float
    upright: Face
    is_turned: bool
    is_symmetric: bool  # it is nearly as alike the other way up

    @property
    def face(self) -> Face:
        return self.upright.turned if self.is_turned else self.upright


class _Blocks:
    """Correlates images in 16 blocks, so that a block which is covered cannot cancel one which matches."""

    def __init__(self, images: Sequence[Array]) -> None:
        self._blocks = self._split(np.array(images)).swapaxes(1, 2) if images else np.zeros((16, 0, 0))
        self._energies = (self._blocks**2).sum(axis=1)[:, None]

    def likeness(self, images: Sequence[Array]) -> Array:
        """From 0 to 1, by way up, by image given and by image held."""
        both = np.array(images)
        blocks = self._split(np.concatenate([both, both[:, ::-1, ::-1]]))
        energies = (blocks**2).sum(axis=2)[..., None]
        joint = np.maximum(blocks @ self._blocks, 0)
        matched = (joint**2 / np.sqrt(energies * self._energies + 1)).sum(axis=0)
        return np.asarray(matched / np.sqrt(energies.sum(axis=0) * self._energies.sum(axis=0) + 1)).reshape(
            2, len(both), -1
        )

    @staticmethod
    def _split(images: Array) -> Array:
        count, height, width, _ = images.shape
        return (
            images.reshape(count, 4, height // 4, 4, width // 4 * 3)
            .transpose(1, 3, 0, 2, 4)
            .reshape(16, count, -1)
        )


class Gallery:
    """The looks of a box's cards."""

    def __init__(self, looks: Sequence[Look]) -> None:
        usable = [
            (look.numbers, known) for look in looks if look.kind == "card" and (known := _known(look.image))
        ]
        self.names, self.looks = [name for name, _ in usable], [known for _, known in usable]
        self.faces = [known.face for known in self.looks]
        self._details = _Blocks([face.detail for face in self.faces])
        self._thumbnails = _Blocks([known.thumbnail for known in self.looks])

    @property
    def aspect(self) -> float:
        return float(np.median([known.rgb.shape[0] / known.rgb.shape[1] for known in self.looks]))

    def glance(self, picture: Array, hidden: Array, outlines: Array) -> tuple[Array, Array]:
        """Each outline's best rough likeness to a look, and the outline turned to match it."""
        shows, thumbnails = 1 - hidden, []
        for outline in outlines:
            for turned in (outline, np.roll(outline, -1, axis=0)):
                size = (WIDTH // 2, HEIGHT // 2)
                homography = to_face(turned, *size)
                rgb = cv2.warpPerspective(picture, homography, size, borderMode=cv2.BORDER_REPLICATE)
                thumbnails.append(
                    _thumbnail(rgb, cv2.warpPerspective(shows, homography, size, flags=cv2.INTER_NEAREST))
                )
        scores = self._thumbnails.likeness(thumbnails).max(axis=(0, 2)).reshape(-1, 2)
        return scores.max(axis=1), np.where(
            scores.argmax(axis=1)[:, None, None], np.roll(outlines, -1, axis=1), outlines
        )

    def ranked(self, seen: Face) -> list["Candidate"]:
        """Each card's likeliest look, either way up, with the best first."""
        scores = self._details.likeness([seen.detail])[:, 0]
        best: dict[Numbers, Candidate] = {}
        for at in np.argsort(-scores.max(axis=0)):
            if (name := self.names[at]) not in best:
                best[name] = Candidate(
                    name,
                    float(scores[:, at].max()),
                    self.faces[at],
                    bool(scores[:, at].argmax()),
                    bool(np.ptp(scores[:, at]) < 0.08),
                )
        return list(best.values())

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


def _thumbnail(rgb: Array, shows: Array) -> Array:
    size = (WIDTH // 4, HEIGHT // 4)
    levels = cv2.transform(cv2.LUT(cv2.resize(rgb, size, interpolation=cv2.INTER_AREA), _LOG), _OPPONENTS)
    usable = cv2.resize(shows, size, interpolation=cv2.INTER_AREA).astype(np.float32) * _INSIDE[2::4, 2::4]
    weight = _thrice(usable)
    fine = (levels - cv2.blur(levels * weight, (7, 7)) / (cv2.blur(weight, (7, 7)) + 1e-4)) * weight
    fine = cv2.GaussianBlur(fine, (3, 3), 0.6)
    return np.asarray(fine / _thrice(np.sqrt(cv2.blur(_dot(fine, fine), (7, 7)) + _FAINT**2)))


def find_cover(best: Comparison, seen: Face, broken: Array) -> Array:
    """Where something lies on the card. `broken` is what the gaps in its outline enclose.

    Cover is wider than a printed stroke, and either reaches in from outside or is round like a thaler. Any
    other difference is taken for print, and counts against the look.
    """
    hidden = ~seen.shows & _INSIDE
    mismatched = best.mismatch(seen.shows) > 0.5
    gap = best.expected - best.actual
    wide = _opened((_dot(gap, gap) > 0.13**2) & best.shows | hidden, 4) & seen.shows
    _, labels = cv2.connectedComponents((mismatched | wide).astype(np.uint8))
    entries = _grow(hidden, 2) | broken | (wide & _grow(~_INSIDE, 1))
    from_outside = np.isin(labels, labels[entries]) & (labels > 0)
    core = from_outside & (wide | broken | _opened(mismatched | hidden, 8))
    core |= _opened(mismatched, 14) | _opened(wide, 10)
    return _grow(_near(core | hidden, 10) & (mismatched | wide & (best.fits < 1)), 2)


def _near(mask: Array, reach: float) -> Array:
    return np.asarray(cv2.distanceTransform((~mask).astype(np.uint8), cv2.DIST_L2, 3) <= reach)


def _opened(mask: Array, radius: int) -> Array:
    """The parts of the mask into which a disc of that radius fits."""
    depth = cv2.distanceTransform(mask.astype(np.uint8), cv2.DIST_L2, 3)
    return np.asarray(cv2.distanceTransform((depth <= radius).astype(np.uint8), cv2.DIST_L2, 3) <= radius)


def _margin(first: Comparison, second: Comparison, shows: Array) -> float:
    """The log of how much smaller the first look's error is, where the two looks differ."""
    weight = _difference(first, second) * shows
    own, other = (np.vdot(weight, each.error) / (weight.sum() + 1e-9) + 0.012**2 for each in (first, second))
    margin = float(np.log(other / own))
    # A look that lacks the telling part fits all its lookalikes, so in a tie the fuller look has the lead.
    fuller = float((shows & first.look_shows).mean() - (shows & second.look_shows).mean())
    return float(np.copysign(2, fuller)) if abs(margin) < 0.7 and abs(fuller) > 0.04 else margin


def _difference(first: Comparison, second: Comparison) -> Array:
    gap = _blur(first.residual - second.residual, 1)
    return np.asarray(_dot(gap, gap) * (first.look_shows & second.look_shows))


@lru_cache(maxsize=512)
def _telling_parts(look: Face, rival: Face) -> Array:
    """Where a look differs from another. A faint digit tells them apart as well as a bold picture does."""
    mismatch = Comparison(look, rival, ()).mismatch(look.shows)
    parts = mismatch > np.clip(0.5 * mismatch.max(), 0.45, 0.6)
    # A number may go on under whatever covered the look.
    return np.asarray(parts | _near(parts, 14) & _INSIDE & ~look.shows, np.uint8)


@dataclass(frozen=True)
class Evidence:
    """How well the likeliest look fits a card, and how that compares with its rivals."""

    best: Comparison
    rivals: list[Comparison]
    shows: Array
    open: Array
    gallery: Gallery

    @cached_property
    def margins(self) -> list[float]:
        return [_margin(self.best, rival, self.shows) for rival in self.rivals]

    @cached_property
    def lead(self) -> float:
        return max(min(self.margins, default=0.0), 0.0) * (1 - 0.7 ** (len(set(self.gallery.names)) - 1))

    @cached_property
    def worst(self) -> float:
        """The worst mismatch. It counts for less where the rivals are alike, as a stray mark is likelier."""
        zones = [_blur(_difference(self.best, rival), 3) for rival in self.rivals]
        zone = np.max([each / (each.max() + 1e-9) for each in zones], axis=0) if zones else 1
        return float((self.best.mismatch(self.shows) * np.clip(0.4 + 2 * zone, 0, 1)).max())

    @cached_property
    def tone(self) -> float:
        """The worst difference in the shading of a figure, which `worst` would take for a shadow."""
        best = self.best
        gap = _blur(
            (best.expected - best.actual) * _thrice((self.shows & best.shows).astype(np.float32)), 2.5
        )
        edges = cv2.morphologyEx(best.expected, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
        return float(
            np.sqrt(
                (_dot(gap, gap) / (best.contrast + 4 * _blur(_dot(edges, edges), 2)) * best.printed).max()
            )
        )

    @cached_property
    def visible(self) -> float:
        """The share of the look's print that is in sight. What the look itself lacks may be print too."""
        lacking = (_INSIDE & ~self.best.look.shows).sum()
        return float(np.vdot(self.best.printed, self.shows) / (self.best.printed.sum() + lacking + 1e-9))

    @cached_property
    def hidden_odds(self) -> float:
        """The odds that this is an unknown card which differs from the look only where it is covered."""
        if self.visible > 0.97:
            return 0.0
        best, telling = self.best, []
        for other in [each for each in self.gallery.ranked(best.look) if each.numbers != best.numbers][:2]:
            parts = _warp(_telling_parts(best.look, other.face), best.warp) > 0
            if parts.any() or other.face.shows.sum() >= best.look.shows.sum():
                telling.append(parts)
        small = [parts for parts in telling if parts.mean() < 0.12]
        is_lookalike = bool(small)
        parts = (
            np.any(small, axis=0) if small else min(telling, key=np.count_nonzero, default=best.printed > 0.5)
        )
        if is_lookalike:  # a digit more than the look has would stand beside them, and be taken for cover
            parts |= _near(parts, 8) & self.open & ~self.shows & (best.mismatch(self.open) > 0.5)
        shown = (parts & self.shows & best.shows).sum()
        share = shown / (parts.sum() + 1)
        unexplained = shown / ((parts & self.open).sum() + 1)
        if is_lookalike:
            doubt = 0.6 / (share + 1e-3)
        else:
            doubt = min(0.38 / (share + 1e-3), max(0.08 / (share + 1e-3), 0.55 / (unexplained + 1e-3)))
        unmet = 0 if is_lookalike else 0.7 ** (len(set(self.gallery.names)) - 1)
        self.__dict__.update(part=float(share), Area=float(parts.mean()))
        return float(0.11 * doubt**6 + unmet)

    @cached_property
    def chances(self) -> dict[Numbers, float]:
        odds = {
            rival.numbers: float(np.exp(-4 * max(margin, 0)))
            for rival, margin in zip(self.rivals, self.margins, strict=True)
        }
        odds[self.best.numbers] = 1.0
        is_unique = (
            self.best.agreement > 0.85
            and all(each.agreement < 0.45 for each in self.rivals)
            and len(set(self.gallery.names)) > 12
        )
        misfit = max(
            self.worst / (0.27 + 0.085 * self.lead) / (2 if is_unique else 1),
            self.tone / max(0.25, 0.15 * self.lead - 0.08) / (1.3 if is_unique else 1),
        )
        unknown = min(0.11 * misfit**10 + self.hidden_odds, 1.0) if self.best.agreement > 0.07 else 100
        total = sum(odds.values()) + unknown
        return {name: round(odd / total, 4) for name, odd in odds.items() if odd / total > 0.001}


def weigh(gallery: Gallery, seen: Face, broken: Array) -> Evidence:
    """`broken` is the part of the face that the gaps in its outline enclose."""
    unmasked, compared = seen.shows, _compare_likeliest(gallery, seen)
    cover = find_cover(max(compared, key=_explained), seen, broken)
    if (cover & seen.shows).mean() > 0.1:  # so much cover spoils the ranking and the fit
        seen = Face(seen.rgb, seen.shows & ~cover)
        compared = _compare_likeliest(gallery, seen)
        cover |= find_cover(max(compared, key=_explained), seen, broken)
    shows, best = seen.shows & ~cover, compared[0]
    for rival in compared[1:]:
        if _margin(rival, best, shows) > 0:
            best = rival
    rivals = {each.numbers: each for each in sorted(compared, key=_explained) if each.numbers != best.numbers}
    return Evidence(best, list(rivals.values()), shows, unmasked, gallery)


def _explained(comparison: Comparison) -> float:
    return float(np.exp(-comparison.error / 0.06**2)[comparison.shows].sum())


def _compare_likeliest(gallery: Gallery, seen: Face) -> list[Comparison]:
    ranked = gallery.ranked(seen)[:_RIVALS]
    if ranked[0].is_symmetric:
        ranked.append(ranked[0]._replace(is_turned=not ranked[0].is_turned))
    return [Comparison(seen, each.face, each.numbers) for each in ranked]
