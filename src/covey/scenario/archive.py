"""Files of plain arrays. Reading one never runs code."""

import io
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from covey.errors import InputError
from covey.jit import Array


def packed(arrays: dict[str, Any], compress: bool) -> bytes:
    """Return the bytes of an `.npz`."""
    buffer = io.BytesIO()
    (np.savez_compressed if compress else np.savez)(buffer, **arrays)
    return buffer.getvalue()


def read_arrays(source: Path | io.BytesIO, name: str, max_bytes: int) -> dict[str, Array]:
    """Return the arrays of an `.npz`, which errors call `name`."""
    try:
        with zipfile.ZipFile(source) as archive:
            if sum(member.file_size for member in archive.infolist()) > max_bytes:
                raise InputError(f"{name}: unpacks to more than {max_bytes // 10**6} MB")
            return {
                member.removesuffix(".npy"): np.lib.format.read_array(archive.open(member))
                for member in archive.namelist()
            }
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}") from error
    except Exception as error:  # each layer of the format fails in its own way
        raise InputError(f"{name}: truncated, or not an .npz of plain arrays: {error}") from error


def take(arrays: dict[str, Array], name: str, key: str, *shape: int) -> Array:
    """Return one of the arrays as float32, if it has that shape and is finite."""
    if key not in arrays:
        raise InputError(f"{name}: {key}: missing")
    array = arrays[key]
    if array.shape != shape:
        raise InputError(f"{name}: {key}: has shape {array.shape}, expected {shape}")
    if array.dtype.kind != "f" or not (abs(array) <= np.finfo(np.float32).max).all():
        raise InputError(f"{name}: {key}: holds values that are not finite numbers")
    return np.ascontiguousarray(array, np.float32)
