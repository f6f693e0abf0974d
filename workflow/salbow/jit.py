"""The decorator of every compiled kernel.

numba notices an edit only to a kernel's own file. So a kernel calls nothing but kernels of its own file and
`simd`, and the cache folder is named after `simd` and this file.

numba also numbers a kernel's cached files in the order of their making, so two processes that compile at once can
file one's code under the other's entry. Hence a folder for each kind of processor, and a name for each signature.
"""

import os
import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.caching import FunctionCache
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys

from salbow.fingerprints import digest

_config: Any = numba.config


def _cache_folder() -> str:
    stamp = digest(b"".join(Path(__file__).with_name(n).read_bytes() for n in ("jit.py", "simd.py")))
    processor = zlib.crc32(str(cpu_target.target_context.codegen().magic_tuple()).encode())
    home = Path(_config.CACHE_DIR or platformdirs.user_cache_dir())
    writable = os.access(next(p for p in (home, *home.parents) if p.exists()), os.W_OK)
    return str((home if writable else Path(tempfile.mkdtemp())) / "salbow" / f"{stamp[:8]}-{processor:08x}")


_CACHE = _cache_folder()


class _QuickCache(FunctionCache):
    """Loads machine code without first importing the whole compiler, which is a third of a short command's time."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        return self._load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        name = f"{self._impl.filename_base}.{zlib.crc32(str(sig).encode()):08x}"
        self._cache_file._data_name_pattern = name + ".{number:d}.nbc"
        super().save_overload(sig, data)


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, free of the GIL. Arithmetic may be reordered; infinities keep their meaning."""
    theirs, _config.CACHE_DIR = _config.CACHE_DIR, _CACHE
    try:
        flags = {"reassoc", "contract", "nsz", "arcp", "nnan"}
        compiled: Any = numba.njit(function, nogil=True, fastmath=flags, error_model="numpy")
        compiled._cache = _QuickCache(function)
        return compiled
    finally:
        _config.CACHE_DIR = theirs
