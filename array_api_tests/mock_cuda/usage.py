"""What the mock has been asked for, so that a verdict of its making is not given as CuPy's."""

played: set[str] = set()  # the parts of CUDA whose numbers NumPy has computed
lacking: set[str] = set()  # what it could not do
