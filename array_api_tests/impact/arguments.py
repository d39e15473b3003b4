"""The arguments of a call, by the parameters of the standard's signature."""

import ast
from dataclasses import dataclass, field
from functools import cached_property

from ..spec import Api
from .uses import Use
from .values import dtypes_of, followed, sorts_of


@dataclass
class Argument:
    node: ast.expr
    is_named: bool

    @cached_property
    def sorts(self) -> set[str]:
        return sorts_of(self.node)

    @cached_property
    def dtypes(self) -> set[str]:
        return dtypes_of(self.node)

    @cached_property
    def source(self) -> str:
        return ast.unparse(self.node)


@dataclass
class Arguments:
    given: dict[str, Argument] = field(default_factory=dict)
    is_open: bool = False  # there may be others, as with **kwargs
    attribute: str = ""  # the one that is read from the result at once, as in `xp.finfo(dtype).eps`


def arguments_of(use: Use, api: Api | None) -> Arguments:
    if use.call is None:
        return Arguments(is_open=True)
    arguments = Arguments(attribute=use.attribute)
    parameters = api.parameters.values() if api else ()
    positional = [each for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]
    for place, (parameter, node) in enumerate(zip(positional, use.call.args, strict=False)):
        if isinstance(node, ast.Starred):
            arguments.is_open = any(each.default is not each.empty for each in positional[place:])
            break
        arguments.given[parameter.name] = Argument(followed(node, use.scope), is_named=False)
    for keyword in use.call.keywords:
        if keyword.arg:
            arguments.given[keyword.arg] = Argument(followed(keyword.value, use.scope), is_named=True)
        else:
            arguments.is_open = True
    return arguments
