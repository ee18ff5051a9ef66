#!/usr/bin/env python3
"""Times sartor beside the programs that a user would pick instead, in one run.

Needs: torch transformers sentencepiece protobuf pillow onnx onnxruntime openvino faiss-cpu

Each job imports only the peers that it times, so the others need not be installed.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from safetensors.numpy import save_file

ROOT = Path(__file__).resolve().parent.parent
SIGLIP = "google/siglip-base-patch16-224"
THREADS = os.cpu_count() or 1
LATENT_WIDTH = 96
PHRASES = [
    "a photo of a navy blue skirt",
    "Women's V-neck T-shirt, 100% linen!",
    "vestido de algodón",
    "wool " * 80,
]

# A function from a batch of prepared pixels to their embeddings.
Runtime = Callable[[np.ndarray], np.ndarray]


def output_of(*command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def build(*target: str) -> str:
    """Builds one of sartor's programs, and returns its path."""
    messages = output_of("cargo", "build", "--release", "--message-format=json", *target)
    return re.findall(r'"executable":"([^"]+)"', messages)[-1]


def hold(level: str, program: str) -> None:
    """Starts this script again, in a process that sees only the instructions of `level`."""
    library = ROOT / "target/hold.so"
    library.parent.mkdir(exist_ok=True)
    output_of("cc", "-O2", "-shared", "-fPIC", "benches/hold.c", "-o", library)
    environment = {**os.environ, "HOLD": level, "LD_PRELOAD": str(library)}
    os.execve(sys.executable, [sys.executable, *sys.argv, "--program", program], environment)


def fastest(job: Callable[[], object], repeat: int) -> float:
    """The seconds of the fastest of several runs."""
    return min(timeit.repeat(job, number=1, repeat=repeat))


def unit(rows: Any) -> np.ndarray:
    rows = np.asarray(rows, np.float32)
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


def square(path: Path) -> np.ndarray:
    """A photo's colour levels at the encoder's size, as [channel, y, x]."""
    image = Image.open(path).convert("RGB").resize((224, 224), Image.Resampling.BICUBIC)
    return np.moveaxis(np.asarray(image), 2, 0)


def prepare(paths: list[Path]) -> np.ndarray:
    return np.stack([square(path) for path in paths]).astype(np.float32) / 127.5 - 1


def image_tower() -> Any:
    from transformers import SiglipVisionModel

    return SiglipVisionModel.from_pretrained(SIGLIP).eval().requires_grad_(False)


def onnx_graph() -> str:
    """The image tower as an ONNX file, which is exported once."""
    path = ROOT / "target/image-tower.onnx"
    if not path.exists():
        import torch

        path.parent.mkdir(exist_ok=True)
        example = torch.rand(2, 3, 224, 224)
        axes = {"pixels": [0]}
        torch.onnx.export(
            image_tower(), example, path, input_names=["pixels"], dynamic_axes=axes, dynamo=False
        )
    return str(path)


def pytorch(type_name: str) -> Runtime:
    import torch

    dtype = getattr(torch, type_name)
    tower = image_tower().to(dtype)
    return lambda batch: tower(torch.tensor(batch).to(dtype)).pooler_output.float().numpy()


def onnx_runtime() -> Runtime:
    import onnxruntime

    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = THREADS
    session = onnxruntime.InferenceSession(onnx_graph(), settings)
    return lambda batch: session.run(None, {"pixels": batch})[1]


def open_vino() -> Runtime:
    import openvino

    compiled = openvino.compile_model(onnx_graph(), "CPU", {"INFERENCE_NUM_THREADS": THREADS})
    return lambda batch: compiled(batch)[1]


# The first that is run is the reference for the others, so an f32 one comes first.
PEERS: dict[str, Callable[[], Runtime]] = {
    "onnxruntime": onnx_runtime,
    "openvino": open_vino,
    "pytorch": partial(pytorch, "float32"),
    "pytorch-bf16": partial(pytorch, "bfloat16"),
}


def embed_in_batches(runtime: Runtime, paths: list[Path], size: int) -> np.ndarray:
    batches = []
    for start in range(0, len(paths), size):
        batches.append(runtime(prepare(paths[start : start + size])))
    return unit(np.vstack(batches))


def faithfulness(rows: np.ndarray, exact: np.ndarray) -> str:
    cosines = np.einsum("ij,ij->i", rows, exact)
    return f"mean cosine {cosines.mean():.5f}, least {cosines.min():.4f}"


def embed_with_sartor(program: str, paths: list[Path], *options: object) -> dict[str, Any]:
    return json.loads(output_of(program, "--json", *options, *paths))


def photo_paths(arguments: argparse.Namespace) -> list[Path]:
    """`--count` photos of the folder. They are used again if it has too few."""
    found = sorted(arguments.folder.resolve().glob("*.jpg"))
    return [found[number % len(found)] for number in range(arguments.count)]


def photos(arguments: argparse.Namespace) -> None:
    """JPEG files to embeddings on the CPU, in photos a second."""
    paths = photo_paths(arguments)
    exact = None
    for name in arguments.peers:
        runtime = PEERS[name]()
        # This also warms the peer up.
        rows = embed_in_batches(runtime, paths[:8], 8)
        if exact is None:
            exact = rows
        together = fastest(partial(embed_in_batches, runtime, paths, 8), arguments.repeat)
        alone = fastest(partial(embed_in_batches, runtime, paths, 1), arguments.repeat)
        rates = f"{len(paths) / together:.1f} in batches, {len(paths) / alone:.1f} singly"
        print(f"{name}: {rates}; {faithfulness(rows, exact)}", flush=True)
    for kernel in arguments.kernels:
        options = ["--kernel", kernel, "--repeat", arguments.repeat]
        batch = embed_with_sartor(arguments.program, paths, *options)
        single = embed_with_sartor(arguments.program, paths, *options, "--at-once", 1)
        rates = f"{batch['photos_per_s']:.1f} in batches, {single['photos_per_s']:.1f} singly"
        name = f"sartor, {batch['kernel']} on {batch['instruction_set']}"
        print(f"{name}: {rates}; {faithfulness(unit(batch['embeddings'][:8]), exact)}", flush=True)


def seeded_image_tower(folder: Path) -> Any:
    """A tower of the real shapes with seeded weights, which are also saved for sartor."""
    import torch
    from transformers import SiglipVisionConfig, SiglipVisionModel

    torch.manual_seed(0)
    tower = SiglipVisionModel(SiglipVisionConfig()).eval().requires_grad_(False)
    tensors = {}
    for name, tensor in tower.state_dict().items():
        tensors["vision_model." + name.removeprefix("vision_model.")] = tensor.numpy()
    save_file(tensors, folder / "model.safetensors")
    return tower


def embed_on_cuda(tower: Any, paths: list[Path], size: int) -> np.ndarray:
    """Decodes on every core while the GPU works, as a data loader does."""
    import torch

    results = []
    with ThreadPoolExecutor(THREADS) as pool:
        squares = pool.map(square, paths) if size > 1 else map(square, paths)
        for start in range(0, len(paths), size):
            batch = np.stack([next(squares) for _ in paths[start : start + size]])
            pixels = torch.from_numpy(batch).cuda().to(tower.dtype) / 127.5 - 1
            results.append(tower(pixels).pooler_output.float().cpu())
    return unit(torch.cat(results))


def gpu(arguments: argparse.Namespace) -> None:
    """JPEG files to embeddings on an NVIDIA GPU, in photos a second, with seeded weights."""
    paths = photo_paths(arguments)
    few = paths[:64]
    with tempfile.TemporaryDirectory() as folder:
        tower = seeded_image_tower(Path(folder)).cuda()
        exact = embed_on_cuda(tower, few, 64)
        tower.half()
        rows = embed_on_cuda(tower, few, 64)
        together = fastest(partial(embed_on_cuda, tower, paths, 64), arguments.repeat)
        alone = fastest(partial(embed_on_cuda, tower, few, 1), arguments.repeat)
        rates = f"{len(paths) / together:.0f} in batches, {len(few) / alone:.0f} singly"
        print(f"pytorch-f16: {rates}; {faithfulness(rows, exact)}", flush=True)

        options = ["--device", "gpu", "--weights", folder, "--repeat", arguments.repeat]
        batch = embed_with_sartor(arguments.program, paths, *options)
        single = embed_with_sartor(arguments.program, few, *options, "--at-once", 1)
        rates = f"{batch['photos_per_s']:.0f} in batches, {single['photos_per_s']:.0f} singly"
        print(f"sartor: {rates}; {faithfulness(unit(batch['embeddings'][:64]), exact)}")


def benchmark_seconds(program: str, name: str) -> float:
    report = output_of(program, "--bench", "--output-format", "bencher", "--exact", name)
    nanoseconds = re.findall(r"bench: +([\d,]+)", report)[0]
    return int(nanoseconds.replace(",", "")) / 1e9


def search(arguments: argparse.Namespace) -> None:
    """The exact top 10, in queries a second. FAISS's time does not depend on the values."""
    import faiss

    random = np.random.default_rng(1)
    queries = random.standard_normal((256, LATENT_WIDTH), np.float32)
    for items in arguments.items:
        index = faiss.IndexFlatIP(LATENT_WIDTH)
        index.add(random.standard_normal((items, LATENT_WIDTH), np.float32))
        for size in 1, 256:
            job = partial(index.search, queries[:size], 10)
            calls, _ = timeit.Timer(job).autorange()
            theirs = min(timeit.repeat(job, number=calls, repeat=arguments.repeat)) / calls
            ours = benchmark_seconds(arguments.program, f"recommend/{items}/{size}")
            rates = f"FAISS {size / theirs:.0f}, sartor {size / ours:.0f}"
            print(f"{items} items, {size} at once: {rates}", flush=True)


def reference(_: argparse.Namespace) -> None:
    """Writes PyTorch's embeddings of the samples, which the tests hold the encoder to."""
    import torch
    from transformers import SiglipTextModel, SiglipTokenizer

    paths = sorted((ROOT / "assets/samples").glob("*.jpg"))
    tokenizer = SiglipTokenizer.from_pretrained(SIGLIP)
    tokens = tokenizer(PHRASES, padding="max_length", truncation=True, return_tensors="pt")
    with torch.no_grad():
        pictures = image_tower()(torch.tensor(prepare(paths))).pooler_output
        phrases = SiglipTextModel.from_pretrained(SIGLIP)(tokens.input_ids).pooler_output
    names = [f"photo {path.name}" for path in paths] + [f"phrase {phrase}" for phrase in PHRASES]
    embeddings = dict(zip(names, unit(torch.cat([pictures, phrases])), strict=True))
    save_file(embeddings, ROOT / "tests/fixtures/pytorch.safetensors")


def add_job(jobs: Any, job: Callable[..., None], target: list[str]) -> argparse.ArgumentParser:
    """`target` tells cargo which of sartor's programs the job runs."""
    parser = jobs.add_parser(job.__name__, help=job.__doc__)
    parser.set_defaults(job=job, target=target)
    parser.add_argument("--program", help="that program of sartor's, if it is already built")
    parser.add_argument("--repeat", type=int, default=3, help="report the fastest of this many")
    parser.add_argument(
        "--hold",
        choices=["avx2", "avx-vnni", "avx512", "avx512-vnni"],
        help="hide all later instructions from sartor and the peers alike",
    )
    return parser


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    jobs = parser.add_subparsers(required=True)

    job = add_job(jobs, photos, ["--example", "embed"])
    job.add_argument("folder", type=Path, help="JPEG files")
    job.add_argument("--count", type=int, default=16)
    job.add_argument("--peers", nargs="+", choices=PEERS, default=list(PEERS)[:3])
    job.add_argument("--kernels", nargs="+", default=["int8"])

    job = add_job(jobs, gpu, ["--example", "embed", "--features", "wgpu"])
    job.add_argument("folder", type=Path, help="JPEG files")
    job.add_argument("--count", type=int, default=4096)

    job = add_job(jobs, search, ["--bench", "sartor"])
    job.add_argument("--items", type=int, nargs="+", default=[100, 10_000, 1_000_000])

    add_job(jobs, reference, [])
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    if arguments.target and arguments.program is None:
        arguments.program = build(*arguments.target)
    if arguments.hold and os.environ.get("HOLD") != arguments.hold:
        hold(arguments.hold, arguments.program)
    arguments.job(arguments)


if __name__ == "__main__":
    main()
