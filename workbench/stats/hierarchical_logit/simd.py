"""Sixteen float32 values as one number inside a kernel, so that sixteen respondents share each instruction.

LLVM maps the type onto whatever vector registers the machine has.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from workbench.stats.hierarchical_logit.layout import LANES

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)


class _Lanes(types.Type):  # type: ignore[misc]
    pass


_LANES = _Lanes("Lanes")
register_model(_Lanes)(lambda manager, type_: models.PrimitiveModel(manager, type_, _FLOATS))


def _widened(context: Any, builder: Any, value: Any, type_: Any) -> Any:
    if type_ == _LANES:
        return value
    single = context.cast(builder, value, type_, types.float32)
    first = builder.insert_element(_FLOATS(None), single, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _INTEGERS(None))


def _lanewise(emit: Callable[..., Any]) -> Any:
    """A function for kernels, from `emit(builder, *vectors)`. A plain number stands for itself in every lane."""

    def typed(_: Any, *given: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            pairs = zip(cgutils.unpack_tuple(builder, values[0]), given, strict=True)
            return emit(builder, *(_widened(context, builder, *pair) for pair in pairs))

        return _LANES(types.StarArgTuple.from_types(given)), generate

    return intrinsic(typed)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, values[0])
    index = cgutils.unpack_tuple(builder, values[1]) if isinstance(index_type, types.BaseTuple) else [values[1]]
    first = cgutils.get_item_pointer(context, builder, array_type, array, [*index, index[0].type(0)])
    return builder.bitcast(first, _FLOATS.as_pointer())


def _load(_: Any, array: Any, index: Any) -> Any:
    """`array[index]`, of a C-ordered float32 array whose last axis is the lanes."""
    return _LANES(array, index), lambda *call: call[1].load(_address(*call), align=4, typ=_FLOATS)


def _store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    return types.void(array, index, value), generate


def _square_root(builder: Any, x: Any) -> Any:
    kind = ir.FunctionType(_FLOATS, [_FLOATS])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{LANES}f32"), [x])


def _power_of_two(builder: Any, whole: Any) -> Any:
    biased = builder.add(builder.fptosi(whole, _INTEGERS), _INTEGERS([127] * LANES))
    return builder.bitcast(builder.shl(biased, _INTEGERS([23] * LANES)), _FLOATS)


def _binary_exponent(builder: Any, x: Any) -> Any:
    biased = builder.lshr(builder.bitcast(x, _INTEGERS), _INTEGERS([23] * LANES))
    return builder.sitofp(builder.sub(biased, _INTEGERS([127] * LANES)), _FLOATS)


def _define(operation: Any, instruction: str) -> None:
    apply = _lanewise(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=["contract"]))
    overload(operation)(lambda a, b: (lambda a, b: apply(a, b)) if _LANES in (a, b) else None)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define(getattr(operator, _name), _instruction)
    _define(getattr(operator, "i" + _name), _instruction)

load: Any = intrinsic(_load)
store: Any = intrinsic(_store)
lanes = _lanewise(lambda _, x: x)
square_root = _lanewise(_square_root)
power_of_two = _lanewise(_power_of_two)
binary_exponent = _lanewise(_binary_exponent)
truncated = _lanewise(lambda builder, x: builder.sitofp(builder.fptosi(x, _INTEGERS), _FLOATS))
# if_less(a, b, yes, no) is `yes if a < b else no`, and so `no` where either is NaN.
if_less = _lanewise(lambda builder, a, b, yes, no: builder.select(builder.fcmp_ordered("<", a, b), yes, no))
