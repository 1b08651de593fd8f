"""Sets a recipe's sample rate, frame rate and search range from its data: `fit_to_data`."""

import math
from functools import reduce

from sedkit.console import note
from sedkit.data import Dataset
from sedkit.data.fit import bandwidth, highest_rate, typical_lengths, usual_duration
from sedkit.recipe import Recipe
from sedkit.recipe.document import Document
from sedkit.recipe.layers import overlay, setting
from sedkit.recipe.loading import for_demo

RATES = (16_000, 32_000, 48_000, 96_000, 192_000, 384_000)
HOPS = (0.016, 0.008, 0.004, 0.002)
HOPS_PER_EVENT = 12
HOPS_PER_WINDOW = 625
FEWEST_HOPS = 32


def fitted(document: Document, data: Dataset, demo: bool = False) -> Document:
    """The recipe with the scales that it leaves open filled in: under `demo`, for the demo set."""
    recipe = (for_demo(document) if demo else document).validate(Recipe)
    if not recipe.fit_to_data:
        return document
    layers = []
    for key, value in _scales(recipe, data).items():
        part, _, option = key.rpartition(".")
        options = getattr(recipe, part).options if part else recipe
        if option in type(options).model_fields.keys() - options.model_fields_set:
            note(f"To fit the data, {key} is {value}.")
            layers.append(setting(f"demo.{key}" if demo else key, value, "fit_to_data"))
    return reduce(overlay, layers, document)


def _scales(recipe: Recipe, data: Dataset) -> dict[str, object]:
    given = recipe.features.options.model_dump(exclude_unset=True)
    rate = given.get("sample_rate") or _rate(data)
    duration = usual_duration(data)
    lengths = list(typical_lengths(data).values()) or [min(duration, 1.0)]
    longest = max(lengths)
    seconds = next((hop for hop in HOPS if hop * HOPS_PER_EVENT <= min(lengths)), HOPS[-1])
    hop = given.get("hop") or max(1, round(seconds * rate))
    # A window of mostly padding is slow to learn from, and unlike any in a long recording.
    filled = max(math.ceil(round(100 * duration, 6)) / 100, FEWEST_HOPS * hop / rate)
    return {
        "features.sample_rate": rate,
        "features.hop": hop,
        "features.fft": 2 ** max(5, round(math.log2(4 * hop))),
        "window": round(min(HOPS_PER_WINDOW * hop / rate, filled), 2),
        "segmenter.window": [
            round(8 * hop / rate, 3),
            round(min(max(longest / 4, 32 * hop / rate), 10), 3),
        ],
        "segmenter.trim": [0, round(6 * hop / rate, 3)],
    }


def _rate(data: Dataset) -> int:
    """The lowest usual rate that hears every class, but none above the recordings' own."""
    needed = 2 * bandwidth(data)
    return min(next((rate for rate in RATES if rate >= needed), RATES[-1]), highest_rate(data))
