"""Sixteen-lane vectors for numba kernels, where its own vectoriser falls short.

A vector is 16 float32 or 16 int32 in registers. LLVM splits it to fit any processor; only `dot4` names
instructions. Offsets count elements from the start of a C-contiguous array, and are not checked.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

intrinsic: Any = extending.intrinsic

LANES = 16
_I32 = ir.IntType(32)


class Vector(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Vector({dtype})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(manager.lookup(vector.dtype).get_value_type(), LANES))


_FLOATS, _INTS = Vector(types.float32), Vector(types.int32)


def _address(context: Any, builder: Any, kind: Any, array: Any, offset: Any, to: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [offset]), to.as_pointer())


def _shuffle(builder: Any, a: Any, b: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(_I32, len(lanes)), list(lanes)))


def _splat(builder: Any, value: Any) -> Any:
    one = builder.insert_element(ir.Constant(ir.VectorType(value.type, 1), None), value, _I32(0))
    return _shuffle(builder, one, one, [0] * LANES)


def _call(builder: Any, name: str, returns: Any, *args: Any, **flags: Any) -> Any:
    signature = ir.FunctionType(returns, [a.type for a in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args, **flags)


@intrinsic
def splat(_: Any, value: Any) -> Any:
    """`value` in every lane."""
    vector = _FLOATS if isinstance(value, types.Float) else _INTS
    return vector(vector.dtype), lambda context, builder, sig, args: _splat(builder, args[0])


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    """The 64 bytes at `offset`. Bytes are taken four to a lane."""
    vector = _FLOATS if array.dtype == types.float32 else _INTS

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return builder.load(
            _address(context, builder, array, args[0], args[1], context.get_value_type(vector)), align=1
        )

    return vector(array, types.intp), emit


@intrinsic
def load_halves(_: Any, array: Any, low: Any, high: Any) -> Any:
    """Eight floats from each of two offsets."""

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        half = ir.VectorType(ir.FloatType(), LANES // 2)
        a, b = (builder.load(_address(context, builder, array, args[0], at, half), align=1) for at in args[1:])
        return _shuffle(builder, a, b, range(LANES))

    return _FLOATS(array, types.intp, types.intp), emit


@intrinsic
def splat4(_: Any, array: Any, offset: Any) -> Any:
    """The four bytes at `offset`, in every lane."""

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return _splat(builder, builder.load(_address(context, builder, array, args[0], args[1], _I32), align=1))

    return _INTS(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    """Write the lanes at `offset`. Floats that go into a byte array are truncated, and must fit."""

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        value = args[2]
        if array.dtype == types.uint8:
            whole = builder.fptosi(value, ir.VectorType(_I32, LANES))
            value = builder.trunc(whole, ir.VectorType(ir.IntType(8), LANES))
        builder.store(value, _address(context, builder, array, args[0], args[1], value.type), align=1)

    return types.void(array, types.intp, vector), emit


def _lanewise(on_floats: Callable[..., Any], on_ints: Callable[..., Any]) -> Any:
    def typed(_: Any, a: Any, b: Any) -> Any:
        operation = on_floats if a == _FLOATS else on_ints
        return a(a, a), lambda context, builder, sig, args: operation(builder, *args)

    return intrinsic(typed)


def _extreme(comparison: str) -> Any:
    return _lanewise(
        lambda builder, a, b: builder.select(builder.fcmp_ordered(comparison, a, b), a, b),
        lambda builder, a, b: builder.select(builder.icmp_signed(comparison, a, b), a, b),
    )


def _define(symbol: Any, name: str) -> None:
    operation = _lanewise(
        lambda builder, a, b: getattr(builder, f"f{name}")(a, b, flags=["contract"]),
        lambda builder, a, b: getattr(builder, name)(a, b),
    )
    overload(symbol)(lambda a, b: (lambda a, b: operation(a, b)) if isinstance(a, Vector) else None)


minimum, maximum = _extreme("<"), _extreme(">")
_define(operator.add, "add")
_define(operator.sub, "sub")
_define(operator.mul, "mul")
_define(operator.truediv, "div")


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """The sum of the lanes."""

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        if vector == _INTS:
            return _call(builder, "llvm.vector.reduce.add.v16i32", _I32, *args)
        zero = ir.FloatType()(-0.0)
        return _call(builder, "llvm.vector.reduce.fadd.v16f32", zero.type, zero, *args, fastmath=["reassoc"])

    return vector.dtype(vector), emit


@intrinsic
def largest(_: Any, vector: Any) -> Any:
    """The largest lane of an integer vector."""

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return _call(builder, "llvm.vector.reduce.smax.v16i32", _I32, *args)

    return types.int32(_INTS), emit


@intrinsic
def find(_: Any, vector: Any, value: Any) -> Any:
    """The first lane of an integer vector that equals `value`, or 16."""

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        equal = builder.bitcast(builder.icmp_signed("==", args[0], _splat(builder, args[1])), ir.IntType(LANES))
        return builder.zext(builder.cttz(equal, ir.IntType(1)(0)), ir.IntType(64))

    return types.int64(_INTS, types.int32), emit


@intrinsic
def dot4(_: Any, sums: Any, unsigned: Any, signed: Any) -> Any:
    """Add to each lane of `sums` the dot product of that lane's four bytes in the other two vectors.

    The bytes of `unsigned` must lie in 0..127: above that AVX2 saturates, and Arm reads them as negative.
    """

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        features = context.codegen().magic_tuple()[2].split(",")
        start = args[0]
        a, b = (builder.bitcast(v, ir.VectorType(ir.IntType(8), 4 * LANES)) for v in args[1:])
        if "+avx512vnni" in features:
            return _call(builder, "llvm.x86.avx512.vpdpbusd.512", start.type, start, a, b)
        if "+avx2" in features:
            shorts, ints, halves = ir.VectorType(ir.IntType(16), LANES), ir.VectorType(_I32, LANES // 2), []
            for half in (range(32), range(32, 64)):
                operands = (_shuffle(builder, v, v, half) for v in (a, b))
                pairs = _call(builder, "llvm.x86.avx2.pmadd.ub.sw", shorts, *operands)
                halves.append(_call(builder, "llvm.x86.avx2.pmadd.wd", ints, pairs, shorts([1] * LANES)))
            return builder.add(start, _shuffle(builder, halves[0], halves[1], range(LANES)))
        wide = ir.VectorType(_I32, 4 * LANES)
        products = builder.mul(builder.sext(a, wide), builder.sext(b, wide))
        for byte in range(4):
            start = builder.add(start, _shuffle(builder, products, products, range(byte, 4 * LANES, 4)))
        return start

    return _INTS(_INTS, _INTS, _INTS), emit


@intrinsic
def sqrt(_: Any, vector: Any) -> Any:
    """The square root of each lane."""
    return _FLOATS(_FLOATS), lambda _, builder, sig, args: _call(builder, "llvm.sqrt.v16f32", args[0].type, *args)


@intrinsic
def transpose(_: Any, source: Any, start: Any, stride: Any, target: Any, to: Any, target_stride: Any) -> Any:
    """Copy a 16 x 16 tile of floats, transposed. Each side is an array, an offset and a row stride."""

    def emit(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        def row(i: int, array: Any, offset: Any, step: Any) -> Any:
            at = builder.add(offset, builder.mul(step, step.type(i)))
            return _address(context, builder, source, array, at, context.get_value_type(_FLOATS))

        rows = [builder.load(row(i, *args[:3]), align=1) for i in range(LANES)]
        for bit in (1, 2, 4, 8):  # swap this bit between the numbers of row and lane
            low = [lane - bit + LANES if lane & bit else lane for lane in range(LANES)]
            high = [lane + bit for lane in low]
            picks = [(rows[i & ~bit], rows[i | bit], high if i & bit else low) for i in range(LANES)]
            rows = [_shuffle(builder, *pick) for pick in picks]
        for i in range(LANES):
            builder.store(rows[i], row(i, *args[3:]), align=1)

    return types.void(source, types.intp, types.intp, source, types.intp, types.intp), emit
