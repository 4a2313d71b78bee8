"""Trains the network of companion/sensing/photo/digits.py on rendered type, in about ten minutes on one core.

    python tools/train_digits.py FONTS_FOLDER

It needs PyTorch, which the product does not. The shipped weights used the fonts of these Debian packages:
fonts-b612, -breip, -cabin, -cantarell, -comfortaa, -comic-neue, -dejavu-core, -dkg-handwriting, -dosis,
-humor-sans, -karla, -lato, -league-spartan, -liberation2, -lobster, -manrope, -open-sans, -oxygen, -play,
-quicksand, -sil-andika and -urw-base35.
"""

import random
import re
import sys
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image, ImageDraw, ImageFont

from companion.sensing import COUNTS
from companion.sensing.photo.digits import LAYERS, STRIDE, WEIGHTS, levelled

HEIGHT, WIDTH = 40, 72  # of a training picture
FINE = 2  # it is drawn so much larger, and then shrunk
STEPS, BATCH = 6000, 48
CHANNELS = (1, 16, 24, 48, 48, 48, len(COUNTS))
UNSURE = -1  # marks the cells beside a number's centre, which count neither way
# What a number reads as upside down. A mark under a 6 or a 9 prevents that.
UPSIDE_DOWN = {6: 9, 9: 6, 8: 8}


def families(folder):
    """For each family of fonts, its faces, each with a mask of every count."""
    found = defaultdict(list)
    for path in sorted(folder.rglob("*.[ot]tf")):
        if not re.search("Thin|Hairline|Light|D050|Symbol", path.name):
            font = ImageFont.truetype(path, 64)
            found[font.getname()[0]].append({count: mask_of(str(count), font) for count in COUNTS})
    return list(found.values())


def mask_of(text, font):
    image = Image.new("L", (160, 128))
    ImageDraw.Draw(image).text((16, 16), text, 255, font)
    return np.asarray(image.crop(image.getbbox()))


def marked(mask):
    """Returns the mask with a line under it or a dot after it, and the same margin on the other side."""
    height, width = mask.shape
    mask, thick = np.pad(mask, 18), random.randint(3, 7)
    if random.random() < 0.5:
        cv2.line(mask, (18, height + 28), (width + 18, height + 28), 255, thick)
    else:
        cv2.circle(mask, (width + 18 + random.randint(5, 11), height + 13), thick, 255, -1)
    return mask


def clutter(size):
    picture = cv2.resize(np.random.uniform(-25, 25, (2, 3)) + random.uniform(30, 230), size).astype(
        np.float32
    )
    for _ in range(random.choice([0, 2, 5, 12])):
        centre, grey = (random.randrange(size[0]), random.randrange(size[1])), random.uniform(0, 255)
        axes, line = (random.randint(1, 26), random.randint(1, 26)), random.choice([-1, -1, 1, 2, 4])
        if random.random() < 0.7:
            cv2.ellipse(
                picture, centre, axes, random.uniform(0, 180), 0, random.choice([180, 360, 360]), grey, line
            )
        else:
            cv2.polylines(picture, [centre + np.random.randint(-30, 30, (3, 2))], False, grey, abs(line))
    return picture


def example(faces):
    """A picture with up to three numbers in a row, and for each count the cells that hold its centre."""
    size = (WIDTH * FINE, HEIGHT * FINE)
    picture, truth = clutter(size), np.zeros((len(COUNTS), HEIGHT // STRIDE, WIDTH // STRIDE), np.float32)
    face, first = random.choice(random.choice(faces)), random.choice(COUNTS)
    length = random.choice([0, 1, 1, 1, 2, 2, 3, 3])
    counts = [*range(first, 14)][:length] if random.random() < 0.7 else random.sample(COUNTS, length)
    tall = FINE * np.exp(random.uniform(np.log(9), np.log(25)))
    gap, wide, is_marked = tall * random.uniform(0.2, 0.8), random.uniform(0.75, 1.25), random.random() < 0.6
    turn = random.choices([0, 180, random.uniform(35, 145), -random.uniform(35, 145)], [14, 3, 1.5, 1.5])[0]
    angle = np.radians(turn + random.uniform(-12, 12))
    rotation = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = rotation @ [[wide, random.gauss(0, 0.07)], [0, 1]] * tall / face[8].shape[0]
    widths = [face[count].shape[1] * wide * tall / face[8].shape[0] for count in counts]
    middle = np.array(size) * (0.5 + np.random.uniform(-0.15, 0.15, 2))
    paper = random.uniform(120, 255) if random.random() < 0.8 else random.uniform(0, 130)
    ink = paper * random.uniform(0, 0.72) if paper > 125 else paper + random.uniform(60, 125)
    span = sum(widths) + gap * (len(counts) - 1)
    if counts:
        axes = (int(span * random.uniform(0.6, 1.1) + tall / 3), int(tall * random.uniform(0.8, 2.5)))
        cv2.ellipse(picture, middle.astype(int).tolist(), axes, np.degrees(angle), 0, 360, paper, -1)
    for at, count in enumerate(counts):
        has_mark = is_marked and count in (6, 9)
        mask = marked(face[count]) if has_mark else face[count]
        centre = middle + rotation[:, 0] * (sum(widths[:at]) + gap * at + widths[at] / 2 - span / 2)
        shift = centre - linear @ np.array(mask.shape[::-1]) / 2
        cover = cv2.warpAffine(cv2.blur(mask, (2, 2)), np.column_stack([linear, shift]), size) / np.float32(
            255
        )
        picture += cover * (np.float32(ink) - picture)
        read = count if turn == 0 else UPSIDE_DOWN.get(count) if turn == 180 and not has_mark else None
        if read:
            mark_centre(truth[read - COUNTS[0]], centre / FINE, widths[at] / FINE)
    picture = cv2.resize(picture, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)
    picture = cv2.GaussianBlur(picture, (0, 0), random.uniform(0.3, 0.3 + tall / FINE / 14))
    return levelled(
        picture + np.random.normal(0, random.uniform(0, 6), picture.shape).astype(np.float32)
    ), truth


def mark_centre(cells, centre, width):
    rows, columns = np.indices(cells.shape) * STRIDE
    across, down = abs(columns - centre[0]), abs(rows - centre[1])
    cells[(across < 7) & (down < 7)] = UNSURE
    if width / 2 - 1 < centre[0] < WIDTH - width / 2 + 1:
        cells[(across < 3) & (down < 3)] = 1


def main():
    random.seed(0), np.random.seed(0), torch.manual_seed(0), torch.set_num_threads(1), cv2.setNumThreads(1)
    faces, blocks = families(Path(sys.argv[1])), []
    for inputs, outputs, (stride, spread) in zip(CHANNELS, CHANNELS[1:], LAYERS, strict=False):
        blocks.append(
            [torch.nn.Conv2d(inputs, outputs, 3, stride, spread, spread), torch.nn.BatchNorm2d(outputs)]
        )
    blocks[-1][1].bias.data.fill_(-5)
    layers = [layer for block in blocks for layer in (*block, torch.nn.ReLU())][:-1]
    network = torch.nn.Sequential(*layers).to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=STEPS)
    for step in range(STEPS):
        batch = (example(faces) for _ in range(BATCH))
        pictures, truth = (torch.tensor(np.array(part)) for part in zip(*batch, strict=True))
        weight = (truth != UNSURE) * (1 + 3 * (truth == 1))
        losses = torch.nn.functional.binary_cross_entropy_with_logits(
            network(pictures[:, None]), truth.clamp(0), weight.float(), reduction="sum"
        )
        optimiser.zero_grad(), losses.backward(), optimiser.step(), schedule.step()
        if step % 250 == 0:
            print(step, round(losses.item() / BATCH, 2), flush=True)
    network.eval()
    fused = [torch.nn.utils.fuse_conv_bn_eval(*block) for block in blocks]
    np.savez_compressed(
        WEIGHTS, *(part.detach().half().numpy() for each in fused for part in (each.weight, each.bias))
    )


if __name__ == "__main__":
    main()
