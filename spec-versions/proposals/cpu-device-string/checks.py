from array_api_tests.api import AllOf, Call, Case, Equals, Obeys, check, devices, dtypes, one_array, over


def is_in_host_memory(out):
    host_kinds = (1, 3, 11)  # DLPack's numbers for ordinary memory, and for memory pinned by CUDA or ROCm
    if hasattr(out, "__dlpack_device__") and out.__dlpack_device__()[0] not in host_kinds:
        return f"out is on the DLPack device {out.__dlpack_device__()}"


def is_of_the_same_library(out, x):
    if hasattr(x, "__array_namespace__") and hasattr(out, "__array_namespace__"):
        same = out.__array_namespace__() is x.__array_namespace__()
    else:
        same = type(out) is type(x)
    if not same:
        return f"out is a {type(out).__module__}.{type(out).__name__}, from another library than x"


@check("to_device", clauses=["cpu-reaches-host", "cpu-keeps-namespace"])
@over(x=one_array(dtypes("all")), start=devices())
def test_cpu_string(run, x, start):
    expect = {
        "cpu-reaches-host": AllOf(Obeys(is_in_host_memory, raw=True), Equals(x.data)),
        "cpu-keeps-namespace": Obeys(is_of_the_same_library, of=["out", "x"], raw=True),
    }
    return Case(Call("to_device", x.on(start), "cpu"), expect)
