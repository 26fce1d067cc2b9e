"""Linear algebra for kernels. numba's own would load LAPACK, which takes longer than a small fit."""

import numpy as np

from workbench.stats.arrays import Floats
from workbench.stats.kernel import kernel


@kernel
def cholesky(matrix: Floats) -> Floats:
    """The lower triangular L with L·Lᵀ equal to the matrix."""
    root = np.zeros(matrix.shape)
    for k in range(len(matrix)):
        for j in range(k + 1):
            rest = matrix[k, j]
            for i in range(j):
                rest -= root[k, i] * root[j, i]
            root[k, j] = np.sqrt(rest) if j == k else rest / root[j, j]
    return root


@kernel
def inverse(root: Floats) -> Floats:
    """The inverse of a lower triangular matrix."""
    inverse = np.zeros(root.shape)
    for k in range(len(root)):
        inverse[k, k] = 1 / root[k, k]
        for i in range(k):
            for j in range(i + 1):
                inverse[k, j] -= root[k, i] * inverse[k, k] * inverse[i, j]
    return inverse


@kernel
def times(left: Floats, right: Floats) -> Floats:
    """The matrix product."""
    product = np.zeros((left.shape[0], right.shape[1]))
    for k in range(left.shape[0]):
        for i in range(left.shape[1]):
            for j in range(right.shape[1]):
                product[k, j] += left[k, i] * right[i, j]
    return product


@kernel
def transposed(matrix: Floats) -> Floats:
    """The transpose, as a contiguous copy."""
    flipped = np.empty((matrix.shape[1], matrix.shape[0]))
    for k in range(matrix.shape[0]):
        for j in range(matrix.shape[1]):
            flipped[j, k] = matrix[k, j]
    return flipped
