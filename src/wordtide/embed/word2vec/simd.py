"""Word vectors as values that live in the processor's vector registers.

Numba will not keep a whole row in registers by itself, so these intrinsics spell the arithmetic
out as generic LLVM vectors, which compile for x86 and Arm alike. A matrix is an array of records,
one to a row: the row's length is then part of its type, so Numba compiles, unrolls and caches
each kernel once for each length.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen, config, itanium_mangler
from numba.extending import intrinsic, models, register_model

from wordtide.embed.word2vec.settings import NEGATIVES
from wordtide.runtime.errors import WordtideError

LINE = 64  # bytes in a cache line
GROUP = 8  # predictions that are made against the same negative samples
_FEATURES = config.CPU_FEATURES
LANES = (
    16 if "+avx512f" in (codegen.get_host_cpu_features() if _FEATURES is None else _FEATURES) else 8
)

_SIZE = GROUP + NEGATIVES  # targets of one step
AHEAD = 1  # steps between asking for a row and needing it
BATCH = 4  # predictions of a group that are scored before any of them is learnt from
_SCORED_AT_ONCE = 2  # predictions whose dot products fit in sixteen registers
GAINS = BATCH * (1 + NEGATIVES) + LANES  # numbers that wait between scoring and updating
_I32, _I64 = ir.IntType(32), ir.IntType(64)
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_FUSE = ("contract",)
_MARK = "wordtide_row"

Pair = tuple[int, int]
Emitter = tuple[Any, Callable[..., Any]]  # what an intrinsic returns: a signature and its code


def matrix(rows: int, dim: int) -> np.ndarray:
    """Zeroed rows that each start on a cache line. Its field "values" is the usual 2-D array."""
    stride = -(-4 * dim // LINE) * LINE
    layout = {"names": ["values"], "titles": [_MARK], "formats": [("f4", (dim,))]}
    record = np.dtype(layout | {"itemsize": stride})  # type: ignore[call-overload]
    raw = np.zeros(rows * stride + LINE, np.uint8)
    skip = -raw.ctypes.data % LINE
    return raw[skip : skip + rows * stride].view(record)


def _name_our_records() -> None:
    """Numba names a record type in compiled code by a counter of the process.

    Kernels for two lengths, cached by two processes, could then get one name, and a third would
    run the wrong one. So ours go by their layout. Other records keep Numba's names.
    """
    usual = vars(types.Record).get("mangling_args")
    if isinstance(usual, property):
        types.Record.mangling_args = property(
            lambda self: ("Record", (self.name,)) if _MARK in self.name else usual.__get__(self)
        )
    if _MARK not in itanium_mangler.mangle_type(numba.typeof(matrix(1, 2))):
        raise WordtideError(
            f"wordtide does not know how Numba {numba.__version__} names its compiled code.",
            advice='Upgrade wordtide, or run: pip install "numba==0.68.*"',
        )


_name_our_records()


class Row(types.Type):  # type: ignore[misc]
    """The Numba type of one row, as `parts` vectors."""

    def __init__(self, parts: int) -> None:
        self.parts = parts
        super().__init__(f"Row({parts})")


@register_model(Row)
class _RowModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, row: Row) -> None:
        super().__init__(manager, row, ir.ArrayType(_VECTOR, row.parts))


def _row_of(rows: Any) -> Row:
    return Row(-(-rows.dtype.typeof("values").nitems // LANES))


def _addresses(context: Any, b: Any, kind: Any, rows: Any, index: Any) -> list[Any]:
    data = context.make_array(kind)(context, b, rows).data
    first = b.bitcast(b.gep(data, [index]), _VECTOR.as_pointer())
    return [b.gep(first, [_I32(i)]) for i in range(_row_of(kind).parts)]


def _pack(b: Any, parts: list[Any]) -> Any:
    row = ir.Constant(ir.ArrayType(_VECTOR, len(parts)), None)
    for i, part in enumerate(parts):
        row = b.insert_value(row, part, i)
    return row


def _unpack(b: Any, row: Any) -> list[Any]:
    return [b.extract_value(row, i) for i in range(row.type.count)]


def _shuffle(b: Any, x: Any, y: Any, lanes: list[int]) -> Any:
    return b.shuffle_vector(x, y, ir.Constant(ir.VectorType(_I32, len(lanes)), lanes))


def _splat(b: Any, value: Any) -> Any:
    one = b.insert_element(ir.Constant(_VECTOR, None), value, _I32(0))
    return _shuffle(b, one, one, [0] * LANES)


def _fma(b: Any, x: Any, y: Any, z: Any) -> Any:
    product = b.fmul(x, y, flags=_FUSE)
    return product if z is None else b.fadd(product, z, flags=_FUSE)


@intrinsic
def load(_: Any, rows: Any, index: Any) -> Emitter:
    def emit(context: Any, b: Any, _: Any, args: Any) -> Any:
        return _pack(b, [b.load(at) for at in _addresses(context, b, rows, *args)])

    return _row_of(rows)(rows, types.int64), emit


@intrinsic
def store(_: Any, rows: Any, index: Any, row: Any) -> Emitter:
    def emit(context: Any, b: Any, _: Any, args: Any) -> None:
        places = _addresses(context, b, rows, *args[:2])
        for at, part in zip(places, _unpack(b, args[2]), strict=True):
            b.store(part, at)

    return types.void(rows, types.int64, row), emit


@intrinsic
def accumulate(_: Any, rows: Any, index: Any, row: Any, weight: Any) -> Emitter:
    """Add a weighted row to a stored one, part by part, which needs no second row of registers."""

    def emit(context: Any, b: Any, _: Any, args: Any) -> None:
        places, factor = _addresses(context, b, rows, *args[:2]), _splat(b, args[3])
        for at, part in zip(places, _unpack(b, args[2]), strict=True):
            b.store(_fma(b, part, factor, b.load(at)), at)

    return types.void(rows, types.int64, row, types.float32), emit


def _prefetch(b: Any, row: list[Any]) -> None:
    pointer = ir.IntType(8).as_pointer()
    signature = ir.FunctionType(ir.VoidType(), [pointer, _I32, _I32, _I32])
    call = b.module.declare_intrinsic("llvm.prefetch", [pointer], signature)
    for at in row[:: LINE // (4 * LANES)]:
        b.call(call, [b.bitcast(at, pointer), _I32(0), _I32(3), _I32(1)])


@intrinsic
def prefetch(_: Any, rows: Any, index: Any) -> Emitter:
    def emit(context: Any, b: Any, _: Any, args: Any) -> None:
        _prefetch(b, _addresses(context, b, rows, *args))

    return types.void(rows, types.int64), emit


@intrinsic
def zero(_: Any, rows: Any) -> Emitter:
    """A row of zeros as long as those of `rows`."""
    row = _row_of(rows)
    return row(rows), lambda *_: ir.Constant(ir.ArrayType(_VECTOR, row.parts), None)


def _lanewise(operation: str) -> Any:
    @intrinsic
    def apply(_: Any, x: Any, y: Any) -> Emitter:
        def emit(context: Any, b: Any, _: Any, args: Any) -> Any:
            left = _unpack(b, args[0])
            right = _unpack(b, args[1]) if x == y else [_splat(b, args[1])] * x.parts
            return _pack(b, list(map(getattr(b, operation), left, right)))

        return x(x, y if x == y else types.float32), emit

    return apply


# Each takes a row, and another row or a number.
add, subtract, multiply = _lanewise("fadd"), _lanewise("fsub"), _lanewise("fmul")


def _totals(b: Any, vectors: list[Any]) -> Any:
    """The sum of each vector's lanes, as the first lanes of one vector.

    Adding neighbouring lanes of two vectors at a time takes a third of the steps that summing
    each alone would. The first two rounds stay within groups of four lanes, which is cheapest.
    """
    fours = range(0, LANES, 4)
    within = [at + lane for at in fours for lane in (0, 2, LANES, LANES + 2)]
    across = [2 * at + lane for at in fours for lane in range(4)]
    for left, step in [(within, 1)] * 2 + [(across, 4)] * (LANES // 8):
        right = [lane + step for lane in left]
        pairs = zip(vectors[::2], [*vectors[1::2], vectors[-1]], strict=False)
        vectors = [b.fadd(_shuffle(b, x, y, left), _shuffle(b, x, y, right)) for x, y in pairs]
    return vectors[0]


def _gradients(b: Any, dots: Any, labels: list[bool]) -> Any:
    """label - sigmoid(dot) in each lane; 0 where |dot| >= 6, as in word2vec.

    The sigmoid is the [5/4] Padé approximant, within 0.0002 on that range.
    """

    def every(value: float) -> Any:
        return ir.Constant(_VECTOR, [value] * LANES)

    square = b.fmul(dots, dots)
    above = _fma(b, _fma(b, square, every(1 / 64), every(105 / 16)), square, every(945 / 4))
    below = _fma(b, _fma(b, square, every(15 / 16), every(105)), square, every(945))
    centred = ir.Constant(_VECTOR, [label - 0.5 for label in (labels * LANES)[:LANES]])
    gradients = b.fsub(centred, b.fdiv(b.fmul(dots, above), below))
    return b.select(b.fcmp_ordered("<", square, every(36)), gradients, every(0))


@contextmanager
def _each_part(b: Any, parts: int) -> Iterator[Any]:
    """A loop along a row. Unrolled, one of eight lanes would outgrow the cache of instructions."""
    with cgutils.for_range(b, _I64(parts)) as loop:
        yield loop.index
        last = b.block
    hint = b.module.add_metadata([f"llvm.loop.unroll.{'full' if LANES > 8 else 'disable'}"])
    node = b.module.add_metadata([hint, str(len(b.module.metadata))])
    node.operands = (node, hint)  # LLVM wants a loop's hints to begin with themselves
    last.terminator.set_metadata("llvm.loop", node)


@dataclass(frozen=True)
class _Rows:
    """The addresses of the rows in one step, each of so many vectors."""

    hidden: list[Any]
    targets: list[Any]
    parts: int


def _dot_products(b: Any, pairs: list[tuple[Any, Any]], coming: list[Any], parts: int) -> list[Any]:
    """For each pair of rows, a vector whose lanes add up to their dot product.

    Meanwhile the `coming` rows are fetched, bit by bit: a processor can wait for only so much.
    """
    products = [cgutils.alloca_once_value(b, _VECTOR(None)) for _ in pairs]
    with _each_part(b, parts) as i:
        for row in coming:
            _prefetch(b, [b.gep(row, [i])])
        for pair, product in zip(pairs, products, strict=True):
            x, y = (b.load(b.gep(row, [i])) for row in pair)
            b.store(_fma(b, x, y, b.load(product)), product)
    return [b.load(product) for product in products]


def _score(
    b: Any, rows: _Rows, batch: range, coming: list[Any], rate: Any, scratch: Any
) -> dict[Pair, Any]:
    """The size of the update for each pair of a hidden row and a target, as a place in `scratch`.

    In registers, these gains would crowd out the next dot products.
    """
    gains: dict[Pair, Any] = {}
    for first in batch[::_SCORED_AT_ONCE]:
        some = range(first, first + _SCORED_AT_ONCE)
        pairs = [(g, g) for g in some] + [(g, t) for t in range(GROUP, _SIZE) for g in some]
        factors = [(rows.hidden[g], rows.targets[t]) for g, t in pairs]
        fetched = coming[first // _SCORED_AT_ONCE :: GROUP // _SCORED_AT_ONCE]
        products = _dot_products(b, factors, fetched, rows.parts)
        for start in range(0, len(pairs), LANES):
            in_lanes = pairs[start : start + LANES]
            dots = _totals(b, products[start : start + LANES])
            steps = b.fmul(_gradients(b, dots, [g == t for g, t in in_lanes]), _splat(b, rate))
            place = b.gep(scratch, [_I32(len(gains))])
            b.store(steps, b.bitcast(place, _VECTOR.as_pointer()), align=4)
            gains |= {pair: b.gep(place, [_I32(k)]) for k, pair in enumerate(in_lanes)}
    return gains


def _update(b: Any, rows: _Rows, batch: range, gains: dict[Pair, Any], targets_learn: bool) -> None:
    """Move the targets, and replace each hidden row by the change that it is owed."""
    with _each_part(b, rows.parts) as i:  # part by part, so that the rows stay in registers
        hidden = {g: b.load(b.gep(rows.hidden[g], [i])) for g in batch}
        errors = dict.fromkeys(batch)
        for t in [*batch, *range(GROUP, _SIZE)]:
            before = after = b.load(b.gep(rows.targets[t], [i]))
            for g in [t] if t < GROUP else batch:
                gain = _splat(b, b.load(gains[g, t]))
                errors[g] = _fma(b, gain, before, errors[g])
                after = _fma(b, gain, hidden[g], after)
            if targets_learn:
                b.store(after, b.gep(rows.targets[t], [i]))
        for g, error in errors.items():
            b.store(error, b.gep(rows.hidden[g], [i]))


@intrinsic
def contrast(
    _: Any, outputs: Any, words: Any, hidden: Any, at: Any, gap: Any, rate: Any, gains: Any
) -> Emitter:
    """One step of negative sampling for GROUP predictions, with no branch.

    They are the rows `at`, `at + gap`... of `hidden`, and each is replaced by the change that it
    is owed. Row `at` of `words` holds their true words, then the negative samples that they share.
    The row AHEAD of it must exist too. Output rows learn unless their array is read-only.
    `gains` is room for GAINS numbers.
    """

    def emit(context: Any, b: Any, _: Any, args: Any) -> None:
        data = context.make_array(words)(context, b, args[1]).data
        first = b.gep(data, [b.mul(args[3], _I64(_SIZE))])

        def output(t: int) -> Any:
            word = b.zext(b.load(b.gep(first, [_I64(t)])), _I64)
            return _addresses(context, b, outputs, args[0], word)[0]

        places = [b.add(args[3], b.mul(args[4], _I64(g))) for g in range(GROUP)]
        rows = _Rows(
            hidden=[_addresses(context, b, hidden, args[2], place)[0] for place in places],
            targets=[output(t) for t in range(_SIZE)],
            parts=_row_of(outputs).parts,
        )
        coming = [output(AHEAD * _SIZE + t) for t in range(_SIZE)]
        scratch = context.make_array(gains)(context, b, args[6]).data
        for start in range(0, GROUP, BATCH):
            batch = range(start, start + BATCH)
            _update(
                b, rows, batch, _score(b, rows, batch, coming, args[5], scratch), outputs.mutable
            )

    signature = types.void(outputs, words, hidden, types.int64, types.int64, types.float32, gains)
    return signature, emit
