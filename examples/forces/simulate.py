"""Convert the energy model, and simulate a cluster of atoms with it. This needs onnxruntime, but no PyTorch.

python examples/forces/simulate.py energy.pt
"""

import io
import sys

import numpy as np
import onnxruntime

import torchdown

STEPS, TIME_STEP, TOLERANCE = 1000, 0.002, 1e-3


def simulate(session, positions):
    """Velocity Verlet for atoms of mass 1 that start at rest. Gives the two energies after each step."""
    velocities = np.zeros_like(positions)
    (forces,) = session.run(["forces"], {"positions": positions})
    for _ in range(STEPS):
        velocities += TIME_STEP / 2 * forces
        positions = positions + TIME_STEP * velocities
        potential, forces = session.run(["energy", "forces"], {"positions": positions})
        velocities += TIME_STEP / 2 * forces
        yield potential, np.square(velocities).sum() / 2


def main(path):
    torchdown.convert(path, converted := io.BytesIO(), inputs=["positions:f32[atoms,3]"])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(converted.getvalue(), options)

    lattice = np.indices((3, 3, 3)).reshape(3, -1).T
    positions = 1.1 * lattice + np.random.default_rng(0).normal(0, 0.05, lattice.shape)
    potential, kinetic = np.array([*simulate(session, positions.astype(np.float32))]).T
    drift = np.ptp(potential + kinetic) / kinetic.max()
    print(f"{len(positions)} atoms, {STEPS} steps: the kinetic energy rose to {kinetic.max():.2f},")
    print(f"and the total energy drifted by {drift:.1e} of that")
    if not drift < TOLERANCE:
        sys.exit("energy is not conserved")


if __name__ == "__main__":
    main(sys.argv[1])
