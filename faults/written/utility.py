import numpy as np

from ..catalogue import fault, freedom


@fault("all", "values")
def nan_is_false(real, x, **options):
    return real((x != 0) & (x == x), **options)


@fault("all", "empty")
def empty_is_false(real, x, **options):
    return real(x, **options) & bool(x.size)


@fault("any", "values")
def looks_at_the_low_half(real, x, **options):
    return real(x.astype("int32") if x.dtype == "int64" else x, **options)


@fault("any", "values")
def negative_zero_is_true(real, x, **options):
    return real((x != 0) | np.signbit(x.real), **options)


@fault("diff", "values")
def swaps_prepend_and_append(real, x, prepend=None, append=None, **options):
    return real(x, prepend=append, append=prepend, **options)


@fault("diff", "order-zero")
def order_zero_joins_nothing(real, x, n=1, **options):
    return real(x, n=n, **options) if n else x


@freedom("diff")
def widens_and_refuses_other_dtypes(real, x, **options):
    if any(getattr(value, "dtype", x.dtype) != x.dtype for value in options.values()):
        raise TypeError("unspecified")
    return real(x.astype("float64") if x.dtype == "float32" else x, **options)


@freedom("diff")
def gives_a_view_for_order_zero(real, x, n=1, **options):
    return x[...] if n == 0 and not options else real(x, n=n, **options)


@fault("any", "values")
def counts_in_one_byte(real, x, **options):
    return (x != 0).sum(dtype="uint8", **options) != 0


@fault("any", "values")
def opposites_cancel(real, x, **options):
    return x.sum(**options) != 0 if x.dtype.kind == "i" else real(x, **options)


@fault("all", "no-axes")
def no_axes_reads_only_the_real_part(real, x, **options):
    return real(x.real if options.get("axis") == () else x, **options)


@fault("diff", "explicit-none")
def none_is_taken_for_zero(real, x, **options):
    return real(x, **{name: x[..., :1] * 0 if value is None else value for name, value in options.items()})
