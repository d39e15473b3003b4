"""Argument parsing that exits 4 on bad usage, as pytest does."""

import argparse
from typing import NoReturn

from ..errors import UsageError
from . import COMMANDS


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}\n{self.format_usage().strip()}")

    def print_help(self, file: object = None) -> None:
        print(self.format_help(), end="", flush=True)  # argparse would pass over a full disk


def parser_for(command: str) -> Parser:
    return Parser(prog=f"array-api-tests {command}", description=COMMANDS[command])
