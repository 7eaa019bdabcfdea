"""Simulate, train and write the weights: python -m training.train [--help]."""

import argparse
import json
import subprocess
import time
from dataclasses import fields
from pathlib import Path

import numpy as np
import torch
from joblib import Parallel, delayed

from landslide_cli.methods.series import Array
from landslide_cli.models.auto import network
from landslide_cli.models.auto.features import LEAST_SPREAD, Features, describe
from landslide_cli.models.response.outlook import expect
from training.examples import HORIZONS, ORIGINS, SITES, draw_examples, draw_histories

HEAD, BAND, PUSHES, BATCH = 128, 48, 12, 1_024
LEARNING_RATE, WEIGHT_DECAY, WARM_UP = 2.5e-3, 0.1, 50
# The median is scored most, so it counts most.
IMPORTANCE = torch.tensor([1, 1, 0.5, 2.5, 0.5, 1, 1])
# Scenarios are about large effects of the drivers, so an example that has one counts up to this many times.
MOST_STAKES = 3
HIDDEN = ("record", "in", "out", "summary", "head", "ahead", "band")
Tensors = dict[str, torch.Tensor]


def simulate(seed: int, batches: int, jobs: int) -> dict[str, Array]:
    examples: dict[str, Array] = {}
    count = 0
    drawn = Parallel(jobs, return_as="generator")(delayed(draw_examples)((seed, index)) for index in range(batches))
    for part in drawn:
        for name, values in part.items():
            if name not in examples:
                examples[name] = np.empty((batches * SITES * ORIGINS, *values.shape[1:]), values.dtype)
            examples[name][count : count + len(values)] = values
        count += len(part["answer"])
    return {name: values[:count] for name, values in examples.items()}


def initial_weights(examples: Tensors, width: int) -> Tensors:
    size = {name: values.shape[-1] for name, values in examples.items()}
    # Inputs, outputs, and the size of the first weights.
    shapes = {"record": (size["record"], width, 1.0), "summary": (width, HEAD, 1), "ahead": (size["ahead"], HEAD, 1)}
    shapes |= {"head": (HEAD, HEAD, 1), "threshold": (HEAD, PUSHES, 0.3), "sensitivity": (HEAD, PUSHES, 0.1)}
    shapes |= {"mix": (HEAD, size["candidates"], 0.01), "choices": (HEAD, network.CHOICES, 0.01)}
    shapes |= {"band": (HEAD, BAND, 1), "shape": (BAND, 2 + 2 * network.MIDDLE, 0.01)}
    for block in range(network.BLOCKS):
        shapes |= {f"in{block}": (width, width, 1), f"out{block}": (width, width, 0.3)}
    weights = {
        "forcing": torch.randn(size["forcing"], PUSHES) - 2,
        "push": torch.randn(PUSHES) / 2,
        "given": torch.randn(size["given"], BAND) / 3,
    }
    for name, (inputs, outputs, gain) in shapes.items():
        weights |= {name: torch.randn(inputs, outputs) * gain / inputs**0.5, f"{name}_bias": torch.zeros(outputs)}
    return {name: values.requires_grad_() for name, values in weights.items()}


def features_of(batch: Tensors) -> Features:
    return Features(*(batch[field.name].float() for field in fields(Features)))


def is_hidden(name: str) -> bool:
    return name.rstrip("0123456789") in HIDDEN


def quantiles_of(weights: Tensors, batch: Tensors, halved: bool = False) -> torch.Tensor:
    """By (row, horizon, level). With `halved`, hidden layers work in 16 bits, which is quicker and as good."""
    if halved:
        weights = {
            name: each.bfloat16() if is_hidden(name.removesuffix("_bias")) else each for name, each in weights.items()
        }
    with torch.autocast("cpu", enabled=halved):
        answer = network.forward(weights, features_of(batch), torch)
    median = answer.median[..., None]
    return torch.cat([median - answer.below.flip(-1), median, median + answer.above], -1)


def pinball(quantiles: torch.Tensor, later: torch.Tensor, scale: torch.Tensor) -> torch.Tensor:
    """By (row, horizon). A rising transform that is known at the origin tames outliers, and keeps quantiles true."""
    later, scale, centre = later[..., None], scale[..., None], quantiles[..., network.MIDDLE, None].detach()
    miss = torch.asinh((later.nan_to_num() - centre) / scale) - torch.asinh((quantiles - centre) / scale)
    levels = torch.tensor(network.LEVELS, dtype=torch.float32)
    return (torch.maximum(levels * miss, (levels - 1) * miss) * IMPORTANCE * ~later.isnan()).mean(-1)


def training_loss(weights: Tensors, batch: Tensors, halved: bool) -> torch.Tensor:
    """Errors are judged against the forecast's own 80% band: where a slope's law is plain, the answer must be close."""
    quantiles = quantiles_of(weights, batch, halved)
    half_band = (quantiles[..., -2] - quantiles[..., 1]).detach() / 2 + LEAST_SPREAD
    stakes = 1 + (batch["effect"] / (4 * half_band)).clip(max=MOST_STAKES - 1)
    return (pinball(quantiles, batch["answer"], half_band) * stakes).mean() / 2


def loss_of(weights: Tensors, batch: Tensors) -> torch.Tensor:
    """Against the record's roughness, which is the same for any weights, so that they can be compared."""
    return pinball(quantiles_of(weights, batch), batch["answer"], 2 * batch["scale"]).mean()


def optimisers_for(weights: Tensors) -> list[torch.optim.Optimizer]:
    """Muon for the hidden layers, which it trains in about half the passes, and Adam for the rest."""
    inner = [values for name, values in weights.items() if is_hidden(name)]
    outer = [values for name, values in weights.items() if not is_hidden(name)]
    return [
        torch.optim.Muon(inner, LEARNING_RATE, WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw", ns_steps=3),
        torch.optim.AdamW(outer, LEARNING_RATE, weight_decay=0, fused=True),
    ]


def train(arrays: dict[str, Array], epochs: int, width: int, halved: bool) -> dict[str, Array]:
    examples = {name: torch.from_numpy(values) for name, values in arrays.items()}
    held = min(20_000, len(arrays["answer"]) // 10)
    count = len(arrays["answer"]) - held
    weights, size = initial_weights(examples, width), min(BATCH, count)
    optimisers, total = optimisers_for(weights), epochs * (count // size)
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(each, lambda done: min((done + 1) / WARM_UP, 1.0, 1.3 * (1 - done / total)))
        for each in optimisers
    ]
    started = time.perf_counter()
    for epoch in range(epochs):
        for rows in torch.randperm(count)[: count // size * size].split(size):
            training_loss(weights, {name: values[rows] for name, values in examples.items()}, halved).backward()
            torch.nn.utils.clip_grad_norm_(weights.values(), 0.5)
            for optimiser, schedule in zip(optimisers, schedules):
                optimiser.step()
                optimiser.zero_grad()
                schedule.step()
        with torch.no_grad():
            parts = (slice(held), slice(count, None))
            seen, unseen = (loss_of(weights, {k: v[part] for k, v in examples.items()}) for part in parts)
        seconds = time.perf_counter() - started
        print(f"epoch {epoch + 1}: loss {seen:.4f}, on unseen slopes {unseen:.4f}, {seconds:.0f} s", flush=True)
    return {name: values.detach().numpy().astype(np.float16) for name, values in weights.items()}


def provenance(options: argparse.Namespace) -> str:
    """What it takes to make the same weights again, and to tell that the inputs are still the ones they expect."""
    described = ["git", "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
    commit = subprocess.run(described, cwd=Path(__file__).parent, capture_output=True, text=True).stdout.strip()
    settings = {name: getattr(options, name) for name in ("seed", "batches", "epochs", "width", "bits")}
    history, _ = draw_histories(np.random.default_rng(options.seed))
    _, inputs = describe(history, expect(history))
    return json.dumps({"commit": commit, **settings, "inputs": inputs})


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batches", type=int, default=20_000, help=f"each is {SITES} sites, {ORIGINS} origins a site")
    parser.add_argument("--epochs", type=int, default=4)
    parser.add_argument("--width", type=int, default=192)
    parser.add_argument("--bits", type=int, choices=(16, 32), default=16, help="32 is quicker without bfloat16")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=2, help="processes that simulate")
    parser.add_argument("--out", type=Path, default=Path(network.__file__).with_name("weights.npz"))
    options = parser.parse_args(arguments)
    torch.manual_seed(options.seed)
    # On one thread, sums are taken in the same order whatever the machine's cores.
    torch.set_num_threads(1)
    made = provenance(options)
    examples = simulate(options.seed, options.batches, options.jobs)
    print(f"{len(examples['answer']):,} origins, {HORIZONS} horizons each", flush=True)
    weights = train(examples, options.epochs, options.width, options.bits == 16)
    np.savez_compressed(options.out, **weights, **{network.PROVENANCE: made})


if __name__ == "__main__":
    main()
