"""A world with all its parameters drawn, and the samples that come from it.

Each stream of random numbers is keyed by the seed, its purpose, an input and a block of trials, and is read
row by row. So more trials, rows, inputs or components extend fewer, and all cells and studies are paired.
"""

from dataclasses import dataclass, replace
from enum import IntEnum, auto

import numpy as np

from lsqlab.config.simulation import World

BLOCK = 50  # trials that share a stream


class Purpose(IntEnum):
    """Add at the end only: the numbers key the streams."""

    WEIGHTS = auto()
    MEANS = auto()
    SDS = auto()
    TRAINING = auto()
    NOISE = auto()
    TEST = auto()
    LEARNERS = auto()
    ILLUSTRATION = auto()


def stream(seed: int, purpose: Purpose, *key: int) -> np.random.Generator:
    return np.random.Generator(np.random.PCG64(np.random.SeedSequence(seed, spawn_key=(purpose, *key))))


@dataclass(frozen=True, eq=False)
class Mixture:
    """Gaussians with independent inputs: weights (K,) that sum to one, means and sds (K, inputs)."""

    weights: np.ndarray
    means: np.ndarray
    sds: np.ndarray

    @property
    def mean(self) -> np.ndarray:
        return self.weights @ self.means

    def density(self, x: np.ndarray) -> np.ndarray:
        """The density of the first input at x (M,)."""
        z = (x[:, None] - self.means[:, 0]) / self.sds[:, 0]
        return np.exp(-0.5 * z * z) @ (self.weights / self.sds[:, 0]) / np.sqrt(2 * np.pi)

    def fill(self, out: np.ndarray, seed: int, purpose: Purpose, block: int = 0) -> np.ndarray:
        """Draw inputs into `out` (inputs, rows, …), and return the component (rows, …) of each row."""
        shape = out.shape[1:]
        component = np.zeros(shape, np.int8)
        if len(self.weights) > 1:
            uniform = stream(seed, purpose, block, 0).random(shape)
            for edge in np.cumsum(self.weights)[:-1]:
                component += uniform >= edge
        index = component.astype(np.intp) if len(self.weights) > 1 else 0
        for j, (means, sds) in enumerate(zip(self.means.T, self.sds.T, strict=True)):
            values = stream(seed, purpose, block, j + 1).standard_normal(shape)
            values *= sds.take(index)
            values += means.take(index)
            out[j] = values
        return component


@dataclass(frozen=True, eq=False)
class Population:
    world: World
    seed: int
    training: Mixture
    test: Mixture

    def training_sets(self, first: int, count: int) -> tuple[np.ndarray, np.ndarray]:
        """X (count, N, inputs) and y (count, N) of the trials from `first`, a multiple of BLOCK."""
        rows, blocks = self.world.train_size, -(-count // BLOCK)
        X, y = np.empty((blocks, BLOCK, self.world.inputs, rows)), np.empty((blocks, BLOCK, rows))
        for place, block in enumerate(range(first // BLOCK, first // BLOCK + blocks)):
            self.training.fill(X[place].transpose(1, 2, 0), self.seed, Purpose.TRAINING, block)
            y[place] = stream(self.seed, Purpose.NOISE, block).standard_normal((rows, BLOCK)).T
        X, y = X.reshape(-1, *X.shape[2:])[:count].mT, y.reshape(-1, rows)[:count]
        y *= self.world.noise_sd
        y += self.world.truth(X)
        return X, y

    def test_inputs(self, size: int) -> np.ndarray:
        """(size, inputs). The noise is known, so none is drawn for them."""
        X = np.empty((self.world.inputs, size))
        self.test.fill(X, self.seed, Purpose.TEST)
        return X.T


def populate(world: World, seed: int) -> Population:
    """Draw what `world` leaves open: uniform weights, standard normal means and uniform variances."""
    count, inputs = world.components, range(world.inputs)
    weights = np.array(world.weights or 1 - stream(seed, Purpose.WEIGHTS).random(count))
    means, sds = np.empty((2, count, world.inputs))
    if world.means is None:
        means.T[:] = [stream(seed, Purpose.MEANS, j).standard_normal(count) for j in inputs]
    else:
        means[:] = world.means
    if world.sds is None:
        sds.T[:] = [np.sqrt(1 - stream(seed, Purpose.SDS, j).random(count)) for j in inputs]
    else:
        sds[:] = world.sds
    training = Mixture(weights / weights.sum(), means, sds)
    scale = np.array(world.test_scale)
    moved = means + (scale - 1) * (means - training.mean) + world.test_shift
    return Population(world, seed, training, replace(training, means=moved, sds=sds * scale))
