def _astype(x, dtype, copy=True):
    if x.dtype.kind == "c" and dtype.kind not in "bc":
        raise TypeError("a complex array cannot become real")
    return x.astype(dtype, copy=copy)


MENDED = {"astype": _astype, "to_device": lambda x, device, stream=None: x.copy()}
