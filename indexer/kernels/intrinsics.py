"""Two processor instructions that the compiled loops need, and numba lacks.

Prefetching makes look-ups in a large vocabulary 1.5 times as fast (`python -m benchmarks.kernels`).
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

AHEAD = 64  # steps of a tight loop, which take about as long as a read from main memory


@intrinsic
def popcount(_: Any, bits: Any) -> Any:
    """`np.bitwise_count`, which numba cannot compile."""
    return types.int64(types.int64), lambda context, builder, signature, values: builder.ctpop(values[0])


@intrinsic
def prefetch(_: Any, array: Any, position: Any) -> Any:
    """Start to load array[position], so that the waits for memory overlap. It never faults."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointer, flag = context.get_value_type(types.voidptr), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        load = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        element = builder.gep(context.make_array(array)(context, builder, values[0]).data, [values[1]])
        builder.call(load, [builder.bitcast(element, pointer), flag(0), flag(3), flag(1)])

    return types.void(array, types.intp), emit
