"""Trains the encoder's adapter. `make adapter` runs it; docs/how-to/training.md describes it."""

import argparse
import json
import random
import sys
import time
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn import functional

import examples
from examples import Example
from model import Encoder, action_log_odds

SEED = 1
LEARNING_RATE = 1e-3
WARM_UP = 0.06  # of the steps; the rate then falls evenly to zero
WEIGHT_DECAY = 0.01
LARGEST_GRADIENT = 1.0
DECIDING_WEIGHT = 0.5
STEPS_PER_CHECKPOINT = 100
PADDING = 1


def pad(batch: list[Example]) -> tuple[Tensor, Tensor]:
    """Returns the tokens as a rectangle, and which of them are not padding."""
    longest = max(len(example.tokens) for example in batch)
    tokens = torch.tensor([example.tokens + [PADDING] * (longest - len(example.tokens)) for example in batch])
    return tokens, tokens != PADDING


def loss_of(encoder: Encoder, batch: list[Example]) -> Tensor:
    """The loss of the category plus that of the action. Without a category, the action counts twice."""
    tokens, present = pad(batch)
    scores, deciding = encoder.forward(tokens, present, training=True)
    category = torch.tensor([example.category for example in batch])
    action = torch.tensor([float(example.action) for example in batch])
    of_action = functional.binary_cross_entropy_with_logits(action_log_odds(scores), action, reduction="none")
    of_category = functional.cross_entropy(scores, category.clamp(min=0), reduction="none")
    loss = (of_action + torch.where(category >= 0, of_category, of_action)).sum()

    for row, example in enumerate(batch):
        if example.deciding:
            wanted = torch.zeros(len(example.tokens))
            wanted[example.deciding] = 1
            found = deciding[row, : len(wanted)]
            loss = loss + DECIDING_WEIGHT * functional.binary_cross_entropy_with_logits(found, wanted)
    return loss / examples.BATCH


def train(encoder: Encoder, rows: list[Example], adapter: Path, checkpoint: Path) -> None:
    """Goes on from the checkpoint, if there is one."""
    batches = examples.plan(rows, random.Random(SEED))
    parameters = list(encoder.adapter.values())
    optimizer = torch.optim.AdamW(parameters, weight_decay=WEIGHT_DECAY, fused=True)
    done = resume(encoder, optimizer, checkpoint) if checkpoint.exists() else 0
    print(f"{sum(len(e.tokens) for batch in batches for e in batch)} tokens", file=sys.stderr)

    losses: list[float] = []
    for step in range(done + 1, len(batches) + 1):
        torch.manual_seed(SEED + step)
        progress = step / (len(batches) + 1)
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))
        optimizer.zero_grad()
        loss = loss_of(encoder, batches[step - 1])
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(parameters, LARGEST_GRADIENT)
        optimizer.step()
        losses.append(loss.item())

        if step % STEPS_PER_CHECKPOINT == 0 or step == len(batches):
            partial = checkpoint.with_suffix(".partial")
            torch.save({"step": step, "adapter": encoder.adapter, "optimizer": optimizer.state_dict()}, partial)
            partial.replace(checkpoint)
            save_file(encoder.export(), adapter)
            minutes = time.process_time() / 60
            mean = sum(losses) / len(losses)
            print(f"step {step} of {len(batches)}: loss {mean:.3f}, {minutes:.1f} CPU minutes", file=sys.stderr)
            losses.clear()
    checkpoint.unlink()


def resume(encoder: Encoder, optimizer: torch.optim.Optimizer, checkpoint: Path) -> int:
    saved = torch.load(checkpoint)
    for name, tensor in encoder.adapter.items():
        tensor.data = saved["adapter"][name].data
    optimizer.load_state_dict(saved["optimizer"])
    return int(saved["step"])


def write_reference(encoder: Encoder, rows: list[Example], adapter: Path) -> None:
    """Prints what float32 makes of each row, for the Go tests to compare with."""
    encoder.load(load_file(adapter))
    with torch.no_grad():
        for example in rows:
            scores, _ = encoder.forward(*pad([example]), training=False)
            log_odds = round(action_log_odds(scores).item(), 3)
            print(json.dumps({"log_odds": log_odds, "tokens": example.tokens}, separators=(",", ":")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=["train", "reference"])
    parser.add_argument("examples", type=Path, help="what prepare wrote")
    parser.add_argument("--model", type=Path, required=True, help="the folder with the pretrained model's files")
    parser.add_argument("--adapter", type=Path, required=True, help="the file to write, or for reference to read")
    args = parser.parse_args()

    torch.set_num_threads(1)  # more would add in another order, and give other weights
    torch.manual_seed(SEED)
    encoder = Encoder(args.model)
    rows = examples.read(args.examples)
    if args.command == "train":
        train(encoder, rows, args.adapter, checkpoint=args.examples.with_suffix(".checkpoint"))
    else:
        write_reference(encoder, rows, args.adapter)


if __name__ == "__main__":
    main()
