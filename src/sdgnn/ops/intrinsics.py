"""Machine instructions that numba has no function for, and all else that needs its internals.

No other module uses them. tests/ops/test_private_names.py fails when one of the names goes.
"""

from functools import cache
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic

# Threads would contend for an array's reference count at every slice. Wrappers slow compiling.
WITHOUT_REFERENCE_COUNTS = {"_nrt": False, "no_cfunc_wrapper": True}
NOT_CALLABLE_FROM_PYTHON = {"no_cpython_wrapper": True}

CHUNK = 16  # floats that `pack_nonzero` takes at once
_FLOATS, _INTEGERS = ir.VectorType(ir.FloatType(), CHUNK), ir.VectorType(ir.IntType(32), CHUNK)


def is_instance(kind: Any, named_tuple: type) -> bool:
    """Whether a numba type is that of this named tuple."""
    return kind.instance_class is named_tuple


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    return builder.gep(context.make_array(kind)(context, builder, array).data, [index])


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _broadcast(builder: Any, value: Any, count: int) -> Any:
    """A vector that holds `value` `count` times."""
    vector = builder.insert_element(
        ir.VectorType(value.type, count)(None), value, cgutils.int32_t(0)
    )
    return builder.shuffle_vector(vector, vector, ir.VectorType(cgutils.int32_t, count)(None))


@intrinsic
def is_set(_: Any, flag: Any) -> Any:
    """Whether the byte `flag[0]`, which another thread may write, is set. It is read every time."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, flag, arguments[0], cgutils.int32_t(0))
        return cgutils.is_not_null(builder, builder.load_atomic(address, "monotonic", 1))

    return types.boolean(flag), generate


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """The position of a non-zero word's lowest set bit."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(1))

    return types.int64(types.uint64), generate


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to bring `array[index]` into the cache. An index out of range does no harm."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.bitcast(_address(context, builder, array, *arguments), cgutils.voidptr_t)
        read, all_levels, data = map(cgutils.int32_t, (0, 3, 1))
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, read, all_levels, data)
        return context.get_dummy_value()

    return types.void(array, types.int64), generate


@intrinsic
def bit_count(_: Any, word: Any) -> Any:
    """The number of set bits."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), generate


def _has_avx512() -> bool:
    on_host = config.CPU_NAME is None and config.CPU_FEATURES is None and config.ENABLE_AVX
    return bool(on_host and binding.get_host_cpu_features().get("avx512f"))


def _pack_together(builder: Any, values: Any, keep: Any, first: Any, *targets: Any) -> None:
    """Compress in registers; compressing straight to memory is slow on some processors."""
    columns = builder.add(_broadcast(builder, first, CHUNK), _INTEGERS(list(range(CHUNK))))
    count = builder.zext(builder.ctpop(builder.bitcast(keep, ir.IntType(CHUNK))), cgutils.int32_t)
    front = builder.sub(builder.shl(count.type(1), count), count.type(1))
    front = builder.bitcast(builder.trunc(front, ir.IntType(CHUNK)), keep.type)
    for vector, target, name in zip((columns, values), targets, ("v16i32", "v16f32"), strict=True):
        kind = vector.type
        packed = _call(builder, f"llvm.x86.avx512.mask.compress.{name}", kind, vector, vector, keep)
        store = packed, builder.bitcast(target, kind.as_pointer()), cgutils.int32_t(4), front
        _call(builder, f"llvm.masked.store.{name}.p0", ir.VoidType(), *store)


def _pack_in_turn(builder: Any, values: Any, keep: Any, first: Any, *targets: Any) -> None:
    bits = builder.bitcast(keep, ir.IntType(CHUNK))
    remaining = cgutils.alloca_once_value(builder, bits)
    with cgutils.for_range(builder, builder.ctpop(bits)) as loop:
        bits = builder.load(remaining)
        builder.store(builder.and_(bits, builder.sub(bits, bits.type(1))), remaining)
        lane = builder.zext(builder.cttz(bits, cgutils.true_bit), cgutils.int32_t)
        pair = builder.add(first, lane), builder.extract_element(values, lane)
        for value, target in zip(pair, targets, strict=True):
            builder.store(value, builder.gep(target, [loop.index]))


@intrinsic
def pack_nonzero(_: Any, row: Any, start: Any, out: Any, at: Any, shift: Any) -> Any:
    """Append the non-zeros of `row[start:start + CHUNK]` to the sparse `out` at entry `at`.

    Their columns are their places in `row` plus `shift`. Returns how many there were.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        source = _address(context, builder, row, *arguments[:2])
        values = builder.load(builder.bitcast(source, _FLOATS.as_pointer()), align=4)
        keep = builder.fcmp_ordered("!=", values, _FLOATS(None))
        first = builder.trunc(builder.add(arguments[1], arguments[4]), cgutils.int32_t)
        targets = [
            _address(context, builder, out[i], builder.extract_value(arguments[2], i), arguments[3])
            for i in map(out.fields.index, ("indices", "data"))
        ]
        (_pack_together if _has_avx512() else _pack_in_turn)(builder, values, keep, first, *targets)
        return builder.zext(builder.ctpop(builder.bitcast(keep, ir.IntType(CHUNK))), ir.IntType(64))

    return types.int64(row, types.int64, out, types.int64, types.int64), generate


@cache
def lanes_of(count: int) -> np.ndarray:
    """A value whose numba type carries `count`, so that a kernel is compiled for that width."""
    return np.empty(0, f"S{count}")


@intrinsic
def lane_count(_: Any, lanes: Any) -> Any:
    """The `count` of `lanes_of`, as a constant."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return ir.IntType(64)(lanes.dtype.count)

    return types.int64(lanes), generate


def _vector_addresses(context: Any, builder: Any, kinds: Any, values: Any, count: int) -> list[Any]:
    """For each pair of arguments (array, i), the address of the array's i-th `count` values."""
    addresses = []
    for kind, array, i in zip(kinds[::2], values[::2], values[1::2], strict=True):
        first = _address(context, builder, kind, array, builder.mul(i, i.type(count)))
        vector = ir.VectorType(context.get_value_type(kind.dtype), count)
        addresses.append(builder.bitcast(first, vector.as_pointer()))
    return addresses


@intrinsic
def add_product(_: Any, out: Any, i: Any, a: Any, j: Any, b: Any, k: Any, lanes: Any) -> Any:
    """`out[i] += a[j] * b[k]`, where the arrays count as flat lists of vectors, `lanes` wide."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        places = _vector_addresses(
            context, builder, signature.args[:6], values[:6], lanes.dtype.count
        )
        total, left, right = (builder.load(place, align=4) for place in places)
        builder.store(builder.fadd(total, builder.fmul(left, right)), places[0], align=4)
        return context.get_dummy_value()

    return types.void(out, types.int64, a, types.int64, b, types.int64, lanes), generate


@intrinsic
def keep_larger(
    _: Any, best: Any, i: Any, found: Any, j: Any, x: Any, k: Any, row: Any, lanes: Any
) -> Any:
    """Where `x[k] > best[i]`, set `best[i]` to it and `found[j]` to `row`; on vectors as above."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        count = lanes.dtype.count
        places = _vector_addresses(context, builder, signature.args[:6], values[:6], count)
        old, old_rows, new = (builder.load(place, align=4) for place in places)
        larger, rows = builder.fcmp_ordered(">", new, old), _broadcast(builder, values[6], count)
        builder.store(builder.select(larger, new, old), places[0], align=4)
        builder.store(builder.select(larger, rows, old_rows), places[1], align=4)
        return context.get_dummy_value()

    index = types.int64
    return types.void(best, index, found, index, x, index, types.int32, lanes), generate


@intrinsic
def accumulate(_: Any, out: Any, places: Any, values: Any, x: Any, at: Any, lanes: Any) -> Any:
    """`out[o:] += Σ values[e] * x[i + places[e] * stride:]`, `lanes` wide, in registers.

    The arrays count as flat, and `at` is (o, the first e, the e after the last, i, stride).
    """

    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        number = context.get_value_type(out.dtype)
        vector = ir.VectorType(number, lanes.dtype.count)
        o, start, stop, i, stride = cgutils.unpack_tuple(builder, given[4])

        def address(k: int, index: Any) -> Any:
            return _address(context, builder, signature.args[k], given[k], index)

        target = builder.bitcast(address(0, o), vector.as_pointer())
        total = cgutils.alloca_once_value(builder, builder.load(target, align=4))
        with cgutils.for_range(builder, stop, start=start) as loop:
            place = builder.zext(builder.load(address(1, loop.index)), stride.type)
            value = builder.fpext(builder.load(address(2, loop.index)), number)
            value = _broadcast(builder, value, vector.count)
            row = address(3, builder.add(i, builder.mul(place, stride)))
            row = builder.load(builder.bitcast(row, vector.as_pointer()), align=4)
            product = builder.fmul(value, row, flags=["contract"])
            builder.store(builder.fadd(builder.load(total), product, flags=["contract"]), total)
        builder.store(builder.load(total), target, align=4)
        return context.get_dummy_value()

    return types.void(out, places, values, x, types.UniTuple(types.int64, 5), lanes), generate
