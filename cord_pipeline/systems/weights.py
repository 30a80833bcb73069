"""Finds the weights and prompts that a system's code names.

Not every file that it names: a log or a cache changes with each run, and no run could go on.
"""

import ast
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from cord_pipeline.systems.modules import python_nodes

_WEIGHTS = re.compile(
    r".*\.(bin|ckpt|ggml|gguf|h5|keras|onnx|pb|pdiparams|pth?|safetensors|tflite|traineddata)"
    r"|.*(checkpoint|model|prompt|weight).*\.(dat|j2|jinja|joblib|json|md|np[yz]|pkl|txt|ya?ml)"
    r"|checkpoint|model|prompt|weights",
    re.I,
)
_WORD = re.compile(r"[\w./~-]+")
_MAX_SCRIPT_BYTES = 2**20


def named_weights(code: Iterable[Path], arguments: Iterable[str], folder: Path) -> dict[str, Path]:
    """Return the weights that a text in the code or an argument names, or whose folder it does."""
    bases = [folder, Path.cwd()]
    named = [
        (text, bases) for argument in arguments for text in (argument, *_WORD.findall(argument))
    ]
    named += [(text, [file.parent, *bases]) for file in code for text in _texts(file)]
    found: dict[str, Path] = {}
    for text, places in named:
        # Unlike Path's methods, these accept any text, such as one too long for a path.
        paths = (os.path.join(place, os.path.expanduser(text)) for place in places)  # noqa: PTH111, PTH118
        for path in map(Path, filter(os.path.exists, paths) if text.strip("./~") else ()):
            files = path.glob("*") if path.is_dir() else [path]
            weights = [file for file in files if _WEIGHTS.fullmatch(file.name) and file.is_file()]
            if weights:
                found |= {f"{text}:{file.name}": file for file in weights}
                break
    return found


def _texts(file: Path) -> Iterator[str]:
    """Yield a Python file's strings and paths, or the words of another script."""
    if nodes := list(python_nodes(file)):
        texts = ("/".join(_path_parts(node)) for node in nodes)
        yield from {text for text in texts if text.isprintable()}
    elif file.stat().st_size <= _MAX_SCRIPT_BYTES:
        yield from set(_WORD.findall(file.read_text("utf-8", errors="replace")))


def _path_parts(node: ast.AST) -> list[str]:
    """Return the strings of `"a"`, `HERE / "a" / "b"` or `join(HERE, "a", "b")`."""
    match node:
        case ast.Constant(str(text)):
            return [text]
        case ast.BinOp(left, ast.Div(), right):
            return _path_parts(left) + _path_parts(right)
        case ast.Call(args=arguments):
            return [part for argument in arguments for part in _path_parts(argument)]
    return []
