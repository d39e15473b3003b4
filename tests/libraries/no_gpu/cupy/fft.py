from ._functions import members as _members

globals().update(_members("fft"))
