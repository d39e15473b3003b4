"""`array-api-tests survey`."""

from ..errors import UsageError, plain
from ..survey.answer import Answer
from ..survey.expression import compile_expression
from ..survey.processes import ask_each
from ..survey.table import as_markdown
from .arguments import parser_for
from .libraries import add_library_options, chosen_libraries, progress
from .output import deliver


def main(arguments: list[str]) -> int:
    parser = parser_for("survey")
    # argparse would put EXPR last, where --module takes it for a library.
    parser.usage = "%(prog)s EXPR --module M [M ...] [OPTION ...]"
    parser.add_argument("source", metavar="EXPR", help="Python that may use xp, np, math and operator")
    add_library_options(parser, modules="+", timeout=120)
    options = parser.parse_args(arguments)
    compile_expression(options.source)  # a mistake in it is no library's answer
    libraries = chosen_libraries(options)
    answers: list[Answer] = []
    for answer in ask_each(libraries, options.source, options.timeout):
        answers.append(answer)
        progress(f"[{len(answers)}/{len(libraries)}] {answer.label or plain(answer.module)}")
    deliver(as_markdown(options.source, answers), options.output)
    if not any(answer.version for answer in answers):
        raise UsageError(f"no library could be started. {plain(answers[0].module)}: {answers[0].error}")
    return 0
