"""Shows that every special case can fail, by spoiling a sound library's answers to it.

Nothing here imports the suite's oracles or operands. Of a rule, only the condition is read, never the result.
"""
