"""Ever-new inputs for the models in which data decides sizes."""

from collections.abc import Callable

import numpy as np
from case import Arrays


def new_text(inputs: Arrays, random: np.random.Generator) -> Arrays:
    """Redraws each text from the words of all, at a new length."""

    def redraw(texts: np.ndarray) -> np.ndarray:
        words = b" ".join(texts.ravel()).split()
        lengths = random.integers(1, 4 * len(words), texts.size)
        return np.reshape([b" ".join(random.choice(words, n)) for n in lengths], texts.shape)

    return {name: redraw(texts) for name, texts in inputs.items()}


def new_batch(inputs: Arrays, random: np.random.Generator) -> Arrays:
    """Draws a batch of up to 32 of the rows."""
    rows = random.integers(0, len(next(iter(inputs.values()))), random.integers(1, 33))
    return {name: value[rows] for name, value in inputs.items()}


def new_picture(inputs: Arrays, random: np.random.Generator) -> Arrays:
    """Moves the picture and adds noise, so that other boxes are candidates."""
    moved = np.roll(inputs["input"], random.integers(-30, 30, 2), (0, 1))
    return inputs | {"input": moved + 4 * random.standard_normal(moved.shape, np.float32)}


CHANGES: dict[str, Callable[[Arrays, np.random.Generator], Arrays]] = {
    "babyweight_estimator": new_batch,
    "guesslang": new_text,
    "mly_text_vectorization": new_text,
    "mtcnn": new_picture,
    "taxi_wide_deep": new_batch,
}
