#!/usr/bin/env python3
"""Times sartor beside the programs that a user would pick instead, in one run.

Needs: torch transformers sentencepiece protobuf pillow onnx onnxruntime openvino faiss-cpu
"""

import argparse
import csv
import json
import re
import subprocess
import tempfile
import timeit
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from safetensors.numpy import load_file, save_file

ROOT = Path(__file__).resolve().parent.parent
SIGLIP = "google/siglip-base-patch16-224"
PHRASES = ["a photo of a navy blue skirt", "Women's V-neck T-shirt, 100% linen!", "vestido de algodón", "wool " * 80]


def cargo(*arguments):
    return subprocess.run(["cargo", *map(str, arguments)], cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def example(name, *arguments):
    return json.loads(cargo("run", "-q", "--release", "--example", name, "--", "--json", *arguments))


def criterion(pattern):
    """Seconds for each benchmark that matches."""
    lines = cargo("bench", "-q", "--bench", "sartor", "--", "--output-format", "bencher", pattern)
    return {name: int(ns.replace(",", "")) / 1e9 for name, ns in re.findall(r"test (.+?) \.\.\. bench: +([\d,]+)", lines)}


def best_of_three(job):
    job()
    return min(timeit.repeat(job, number=1, repeat=3))


def document(saved):
    return json.loads(saved["document"].tobytes())


def unit(rows):
    rows = np.asarray(rows, np.float32)
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


def prepare(path):
    square = Image.open(path).convert("RGB").resize((224, 224), Image.Resampling.BICUBIC)
    return np.moveaxis(np.float32(square) * (2 / 255) - 1, 2, 0)


def image_tower():
    from transformers import SiglipVisionModel

    return SiglipVisionModel.from_pretrained(SIGLIP).eval().requires_grad_(False)


def runtimes(scratch):
    """Each peer's name, and its function from a batch of pixels to embeddings."""
    import onnxruntime
    import openvino

    tower, graph = image_tower(), str(scratch / "tower.onnx")
    yield "PyTorch f32", lambda batch: tower(torch.tensor(batch)).pooler_output
    axes = {"pixels": [0]}
    torch.onnx.export(tower, torch.rand(2, 3, 224, 224), graph, input_names=list(axes), dynamic_axes=axes, dynamo=False)
    tower.bfloat16()
    yield "PyTorch bf16", lambda batch: tower(torch.tensor(batch).bfloat16()).pooler_output.float()
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = torch.get_num_threads()
    session = onnxruntime.InferenceSession(graph, settings)
    yield "ONNX Runtime f32", lambda batch: session.run(None, {"pixels": batch})[1]
    compiled = openvino.compile_model(graph, "CPU", {"INFERENCE_NUM_THREADS": torch.get_num_threads()})
    yield "OpenVINO", lambda batch: compiled(batch)[1]


def faithfulness(rows, exact):
    """Cosines to PyTorch f32, and how often a built-in head keeps its top element."""
    heads = load_file(ROOT / "assets/classifier.sartor")
    ends = np.cumsum([len(attribute["elements"]) for attribute in document(heads)["schema"]["attributes"]])
    weights = np.split(heads["weights"].reshape(ends[-1], -1), ends[:-1])
    same = np.mean([(rows @ head.T).argmax(1) == (exact @ head.T).argmax(1) for head in weights])
    cosines = np.einsum("ij,ij->i", rows, exact)
    return f"cosine {cosines.mean():.5f}, least {cosines.min():.4f}, same element {same:.3f}"


def photos(arguments, scratch):
    """JPEG files to embeddings, in photos a second."""
    paths = sorted(arguments.folder.resolve().glob("*.jpg"))[: arguments.count]
    exact = None
    for name, encode in runtimes(scratch):

        def run(paths, size):
            batches = (paths[start : start + size] for start in range(0, len(paths), size))
            return unit(np.vstack([encode(np.stack([prepare(path) for path in batch])) for batch in batches]))

        rows = run(paths, 8)
        exact = rows if exact is None else exact
        together, alone = (len(paths) / best_of_three(lambda: run(paths, size)) for size in (8, 1))
        print(f"{name:20}{together:6.1f} in batches {alone:6.1f} singly; {faithfulness(rows, exact)}")
    with open(scratch / "items.csv", "w", newline="") as items:
        csv.writer(items).writerows([("id", "role", "image"), *((path.stem, "top", path) for path in paths)])
    for kernel in "portable", "bf16", "int8", "amx":
        outs = [scratch / f"{kernel}{attempt}" for attempt in range(3)]
        runs = [example("describe", scratch / "items.csv", "--out", out, "--kernel", kernel) for out in outs]
        if runs[0]["kernel"].lower() == kernel:
            rows = unit(load_file(outs[0])["embeddings"].reshape(len(paths), -1))
            print(f"sartor {kernel:13}{max(run['photos_per_s'] for run in runs):6.1f} in batches; {faithfulness(rows, exact)}")
    print(f"sartor by default   {1 / criterion('^describe/small/1$')['describe/small/1']:6.1f} singly")


def search(arguments, scratch):
    """The exact top 10, in queries a second. FAISS's time does not depend on the values."""
    import faiss

    ours, random = criterion("^recommend/"), np.random.default_rng(1)
    queries = random.normal(size=(256, 64)).astype(np.float32)
    for items in 100, 10_000, 1_000_000:
        index = faiss.IndexFlatIP(64)
        index.add(random.normal(size=(items, 64)).astype(np.float32))
        for size in 1, 256:
            seconds = best_of_three(lambda: [index.search(queries[:size], 10) for _ in range(8)]) / 8
            print(f"{items} items, {size} at once: FAISS {size / seconds:.0f}, sartor {size / ours[f'recommend/{items}/{size}']:.0f}")


def training_step(recipe, width):
    """The loss of one batch as sartor's recipe has it, with the batch's size and the optimiser."""
    from torch.nn.functional import dropout, logsigmoid

    if recipe == "default":
        shared, *own = (torch.randn(width, 64).mul(0.05).requires_grad_() for _ in range(3))

        def loss(top, bottom, negative, _):
            left, right = dropout(top, 0.1) @ (shared + own[0]), dropout(torch.cat([bottom, negative]), 0.1) @ (shared + own[1])
            scores = left @ right.T
            paired, others = scores.diagonal(), 1 - torch.eye(*scores.shape)
            sides = logsigmoid(paired[:, None] - scores), logsigmoid(paired - scores[:, : len(top)])
            return -sum((side * others[:, : side.shape[1]]).mean() for side in sides)

        return loss, 128, torch.optim.AdamW([shared, *own], 0.003, weight_decay=0.3), []
    towers = [torch.randn(width, 256).mul(0.3).requires_grad_() for _ in range(2)]
    factors = [torch.rand(60, 2 * width).requires_grad_() for _ in range(2)]

    def loss(top, bottom, negative, other_top):
        left, right = torch.sigmoid(torch.cat([top, other_top]) @ towers[0]).chunk(2), torch.sigmoid(torch.cat([bottom, negative]) @ towers[1]).chunk(2)
        paired = (left[0] * right[0]).sum(1)
        total, nearest = -sum(logsigmoid(paired - (left[a] * right[1 - a]).sum(1)).mean() for a in (0, 1)) / 2, []
        for factor, pairs in zip(factors, (torch.hstack([top, bottom]), torch.hstack([top, negative]))):
            with torch.no_grad():
                wanted, overlaps, mixes = pairs @ factor.T, factor @ factor.T, torch.ones(len(pairs), 60)
                for _ in range(12):
                    mixes *= wanted / (mixes @ overlaps + 1e-6)
            total = total + 0.1 * (pairs - mixes @ factor).square().sum(1).mean()
            halves = [torch.sigmoid(half @ tower) for half, tower in zip(factor.chunk(2, 1), towers)]
            nearest.append((halves[0] * halves[1]).sum(1)[torch.cdist(pairs, factor.detach()).argmin(1)])
        return total - 0.2 * logsigmoid(nearest[0] - nearest[1]).mean()

    return loss, 64, torch.optim.AdamW(towers + factors, 0.001, weight_decay=0.01), factors


def train(arguments, scratch):
    """Seconds for an epoch on FashionVC. Only sartor's includes validation."""
    items, triplets, valid = (arguments.folder.resolve() / f"{name}.csv" for name in ("items", "triplets-train", "triplets-valid"))
    example("describe", items, "--out", scratch / "items")
    saved = load_file(scratch / "items")
    rows = {entry["record"]["id"]: row for row, entry in enumerate(entry for entry in document(saved)["items"] if entry["role"] is not None)}
    table = torch.tensor(saved["representations"].reshape(len(rows), -1))
    with open(triplets) as file:
        pairs = torch.tensor(list({tuple(row[:2]): [rows[id] for id in row] for row in csv.reader(file) if row[0] != "top"}.values()))
    for recipe in "default", "paper":
        loss, size, optimiser, factors = training_step(recipe, table.shape[1])

        def epoch():
            for batch in pairs[torch.randperm(len(pairs))].split(size):
                optimiser.zero_grad()
                loss(*table[batch.T], table[batch[:, 0].roll(1)]).backward()
                optimiser.step()
                for factor in factors:
                    factor.data.clamp_(min=0)

        command = "train", items, triplets, "--valid", valid, "--recipe", recipe, "--out", scratch / "model", "--epochs"
        one, five = (min(example(*command, epochs)["seconds"] for _ in range(3)) for epochs in (1, 5))
        print(f"{recipe}: PyTorch {best_of_three(epoch):.3f}, sartor {(five - one) / 4:.3f}")


def reference(arguments, scratch):
    """Writes PyTorch's embeddings of the samples, which the tests hold the encoder to."""
    from transformers import SiglipTextModel, SiglipTokenizer

    paths = sorted((ROOT / "assets/samples").glob("*.jpg"))
    tokens = SiglipTokenizer.from_pretrained(SIGLIP)(PHRASES, padding="max_length", truncation=True, return_tensors="pt")
    with torch.no_grad():
        pictures = image_tower()(torch.tensor(np.stack([prepare(path) for path in paths]))).pooler_output
        phrases = SiglipTextModel.from_pretrained(SIGLIP)(tokens.input_ids).pooler_output
    names = [f"photo {path.name}" for path in paths] + [f"phrase {phrase}" for phrase in PHRASES]
    save_file(dict(zip(names, unit(torch.cat([pictures, phrases])))), ROOT / "tests/fixtures/pytorch.safetensors")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    jobs = parser.add_subparsers(dest="job", required=True)
    parsers = {job: jobs.add_parser(job.__name__, help=job.__doc__) for job in (photos, search, train, reference)}
    parsers[photos].add_argument("folder", type=Path, help="JPEG files")
    parsers[photos].add_argument("--count", type=int, default=64)
    parsers[train].add_argument("folder", type=Path, help="FashionVC's items and triplets, as CSV files")
    chosen = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        globals()[chosen.job](chosen, Path(folder))
