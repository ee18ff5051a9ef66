#!/usr/bin/env python3
"""Draws the garments in samples/. Needs Pillow and NumPy."""
import math
import random
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

WIDTH, HEIGHT, ZOOM = 300, 380, 3
SIZE = (WIDTH * ZOOM, HEIGHT * ZOOM)


Line = list[tuple[float, float]]


def points(text: str) -> Line:
    """'x,y x,y ...', with x measured from the centre line."""
    pairs = (pair.split(",") for pair in text.split())
    return [((WIDTH / 2 + float(x)) * ZOOM, float(y) * ZOOM) for x, y in pairs]


def mirror(line: Line) -> Line:
    return [(SIZE[0] - x, y) for x, y in line]


def both(text: str) -> Line:
    """A symmetric outline from its right half."""
    return points(text) + mirror(points(text))[::-1]


def rounded(outline: Line) -> Line:
    for _ in range(3):
        edges = zip(outline, outline[1:] + outline[:1])
        outline = [(a[0] + (b[0] - a[0]) * t, a[1] + (b[1] - a[1]) * t) for a, b in edges for t in (0.13, 0.87)]
    return outline


def blurred(image: Image.Image, radius: float) -> np.ndarray:
    return np.asarray(image.filter(ImageFilter.GaussianBlur(radius * ZOOM)), float)[..., None] / 255


def stripes(draw: ImageDraw.ImageDraw) -> None:
    for y in range(0, SIZE[1], 16 * ZOOM):
        draw.rectangle([0, y, SIZE[0], y + 6 * ZOOM], fill="#1d2b53")


def ribs(draw: ImageDraw.ImageDraw) -> None:
    for x in range(0, SIZE[0], 4 * ZOOM):
        draw.line([x, 0, x, SIZE[1]], fill="#8f1a22", width=ZOOM)


def flowers(draw: ImageDraw.ImageDraw) -> None:
    dice = random.Random(1)
    for _ in range(210):
        x, y, r = dice.uniform(0, SIZE[0]), dice.uniform(0, SIZE[1]), dice.uniform(3, 6) * ZOOM
        draw.ellipse([x + r, y + r, x + 3.4 * r, y + 2.2 * r], fill="#4f8a4b")
        colour = dice.choice(["#f2789f", "#fff3e0", "#e8452f"])
        for petal in range(5):
            px, py = x + r * math.cos(petal * 1.257), y + r * math.sin(petal * 1.257)
            draw.ellipse([px - 0.7 * r, py - 0.7 * r, px + 0.7 * r, py + 0.7 * r], fill=colour)
        draw.ellipse([x - r / 2, y - r / 2, x + r / 2, y + r / 2], fill="#f6c445")


def garment(
    name: str,
    colour: str,
    outline: Line,
    seams: str = "",
    lines: str = "",
    buttons: str = "",
    lining: str = "",
    pattern: Callable[[ImageDraw.ImageDraw], None] | None = None,
    grain: float = 2,
    thread: tuple[int, int, int] | None = None,
    hole: str = "",
) -> None:
    """`seams` are drawn on both sides and `lines` once; each is polylines with ';' between."""
    cloth, mask, marks = Image.new("RGB", SIZE, colour), Image.new("L", SIZE), Image.new("L", SIZE)
    if pattern:
        pattern(ImageDraw.Draw(cloth))
    ImageDraw.Draw(mask).polygon(rounded(outline), fill=255)
    if hole:
        ImageDraw.Draw(mask).polygon(rounded(both(hole)), fill=0)
    pen = ImageDraw.Draw(marks)
    if lining:
        pen.polygon(rounded(both(lining)), fill=130)
    halves = [points(seam) for seam in seams.split(";") if seam]
    for line in halves + [mirror(half) for half in halves] + [points(line) for line in lines.split(";") if line]:
        pen.line(line, fill=190, width=ZOOM, joint="curve")
    for x, y in points(buttons):
        pen.ellipse([x - 2.5 * ZOOM, y - 2.5 * ZOOM, x + 2.5 * ZOOM, y + 2.5 * ZOOM], fill=255)

    dice = np.random.default_rng(len(name))
    folds = Image.fromarray(dice.integers(0, 255, (5, 22), np.uint8)).resize(SIZE, Image.BICUBIC)
    light = (0.74 + 0.26 * blurred(mask, 7)) * (0.96 + 0.08 * blurred(folds, 1)) * (1 - 0.5 * blurred(marks, 2))
    pixels = np.asarray(cloth, float) * light + 14 * (blurred(folds, 1) - 0.5)
    pixels += dice.normal(0, grain * ZOOM, (SIZE[1], SIZE[0], 1))
    ink = np.array(thread or np.asarray(cloth).mean((0, 1)) * 0.55)
    pixels += (ink - pixels) * blurred(marks, 0.2) * 0.7
    backdrop = 236 * (1 - 0.2 * np.roll(blurred(mask, 4), 3 * ZOOM, 0))
    pixels = backdrop + (pixels - backdrop) * blurred(mask, 0.2)
    image = Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).resize((WIDTH, HEIGHT), Image.LANCZOS)
    image.save(Path(__file__).parent / "samples" / f"{name}.jpg", quality=90)


LONG_SLEEVES = "0,58 22,56 27,68 68,84 86,130 108,290 86,296 62,160 62,230 66,312 0,322"
TEE = dict(outline=both("0,78 26,72 72,88 114,156 82,176 64,148 66,306 0,310"), lining="0,79 24,74 18,92 0,98",
           seams="30,74 22,97 0,104;70,88 64,148;110,150 79,169;0,302 65,298")
LEGS = "0,30 46,28 58,90 60,200 56,356 18,356 10,220 3,128 0,124"
WAIST = "0,42 48,40;28,29 28,44;30,42 36,60 53,68;18,349 56,349"

garment("white-shirt", "#fbfbfa", both(LONG_SLEEVES), "22,57 0,88 17,102 28,69;4,92 4,320;67,85 62,160;105,272 83,278",
        "20,128 46,128 46,156 33,161 20,156 20,128", "0,104 0,138 0,172 0,206 0,240 0,274", "0,59 21,58 0,86", grain=1)
garment("striped-t-shirt", "#f8f6f0", **TEE, pattern=stripes)
garment("black-t-shirt", "#26262a", **TEE)
garment("red-sweater", "#b4232d", both("0,70 26,66 74,86 94,140 112,284 90,292 66,170 68,270 62,304 0,306"),
        "32,69 24,92 0,100;72,86 66,170;0,284 65,282;109,266 87,274", lining="0,71 24,68 18,86 0,91", pattern=ribs, grain=5)
garment("navy-blazer", "#2b3858", both(LONG_SLEEVES), "22,58 0,200;28,69 40,104 30,112 42,122 2,202;67,85 62,160;24,240 58,238 58,250 24,252 24,240",
        "0,200 0,270 12,320;0,270 -12,320;30,146 52,143", "4,212 4,246", "0,60 20,59 0,190")
garment("blue-jeans", "#4f77a6", both(LEGS), WAIST, "0,42 0,124;10,42 10,92 0,104;-36,46 -36,56 -48,58", "0,35", grain=7, thread=(205, 165, 100))
garment("black-trousers", "#29292d", both(LEGS), "0,42 48,40;40,42 54,80;28,44 36,356", "0,42 0,124", "0,35")
garment("beige-shorts", "#cdb896", both("0,112 64,108 80,170 92,262 14,276 3,212 0,208"),
        "0,127 67,123;38,110 38,128;52,126 76,164;14,266 90,252", "0,127 0,208;12,127 12,180 0,190", "0,119")
garment("floral-skirt", "#24443c", both("0,64 42,62 46,80 70,170 104,314 70,324 36,318 0,326"),
        "0,80 46,78;14,82 34,316;32,82 70,322", pattern=flowers)
garment("green-dress", "#2f7a57", both("0,74 20,26 38,28 42,76 48,88 36,142 62,230 90,350 44,358 0,354"),
        "0,142 36,140;0,150 38,148;12,152 24,354;28,152 60,354", lining="0,75 19,34 0,44")
garment("brown-tote", "#8a5630", both("0,62 30,70 46,110 48,166 100,166 88,312 0,314"), "0,174 99,174;36,166 36,204 48,204 48,166;92,174 82,312",
        buttons="42,194 -42,194", hole="0,70 24,77 38,112 40,166 0,166", grain=1)
garment("black-boots", "#2c2826", points("-92,96 -14,90 -10,170 30,216 104,246 114,268 20,274 -46,250 -50,286 -94,286 -100,214 -86,168"),
        lines="-98,240 -46,242 20,266 112,261;-68,96 -62,186 -42,186 -38,94;-97,236 -70,204", grain=1, thread=(90, 84, 80))
