"""Type aliases for the numpy arrays that pass between the layers, and a typed grouped sum."""

import numpy as np
from numpy.typing import NDArray

BoolArray = NDArray[np.bool_]
BytesArray = NDArray[np.bytes_]
Float32Array = NDArray[np.float32]
FloatArray = NDArray[np.float64]
Int8Array = NDArray[np.int8]
Int16Array = NDArray[np.int16]
Int32Array = NDArray[np.int32]
IntArray = NDArray[np.int64]
UInt8Array = NDArray[np.uint8]
UInt64Array = NDArray[np.uint64]
ObjectArray = NDArray[np.object_]


def sum_by_group(group_ids: IntArray, values: FloatArray) -> FloatArray:
    """Return the sum of `values` for each id from 0 to the greatest in `group_ids`."""
    return np.bincount(group_ids, values).astype(np.float64, copy=False)
