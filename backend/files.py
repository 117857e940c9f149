"""Output files. An earlier one is replaced only by a complete new one, and an input never is."""

import os
import shutil
import stat
import sys
import threading
from collections.abc import Generator, Iterable
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, TypeAlias

from ..support.diagnostics import CompileError, is_from_callback

Output: TypeAlias = Path | IO[bytes]

_ONE_THREAD = threading.Lock()


def is_stream(output: Output) -> bool:
    """Whether the output cannot be renamed into place: a file object, a pipe, a device or a descriptor."""
    if not isinstance(output, Path):
        return True
    named = output.absolute().as_posix().startswith(("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/"))
    return named or (output.exists() and not output.is_file() and not output.is_dir())


def check_output(output: Output, inputs: Iterable[Path]) -> None:
    """Refuse an output that cannot or must not be written."""
    name = output if isinstance(output, Path) else getattr(output, "name", None)
    path = Path(name) if isinstance(name, (Path, str)) else None
    if path is not None and path.is_file():
        for source in inputs:
            if source.is_file() and path.samefile(source):
                raise CompileError(
                    f"the output {path} would overwrite the input {source}; name another with -o"
                )
    if not isinstance(output, Path) or is_stream(output):
        return
    if output.is_dir():
        raise CompileError(f"cannot write {output}: it is a folder; name a file with -o")
    if not output.parent.is_dir():
        raise CompileError(f"cannot write {output}: there is no folder {output.parent}")
    if output.exists() and not os.access(output, os.W_OK):
        raise CompileError(f"cannot write {output}: it is read-only")


def behind_links(output: Path) -> Path:
    """The file that writing to `output` changes."""
    return Path(os.path.realpath(output)) if output.is_symlink() else output


@contextmanager
def alone_in(folder: Path) -> Generator[None]:
    """Make other conversions wait. The lock is on the folder itself, so not even a kill leaves one behind."""
    with ExitStack() as stack:
        if sys.platform == "win32":
            stack.enter_context(_ONE_THREAD)
        else:
            import fcntl

            try:
                descriptor = os.open(folder, os.O_RDONLY)
                stack.callback(os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_EX)
                stack.callback(fcntl.flock, descriptor, fcntl.LOCK_UN)  # A forked child shares it.
            except OSError:  # Some file systems have no locks.
                stack.enter_context(_ONE_THREAD)
        yield


def _temporary_name(path: Path) -> Path:
    return path.with_name(f"torchdown-{os.urandom(6).hex()}.partial")


def new_file_beside(path: Path) -> Path:
    """An empty file, with the permissions that `path` has or would get."""
    temporary = _temporary_name(path)
    mode = stat.S_IMODE(path.stat().st_mode) if path.is_file() else None
    temporary.touch(0o666 if mode is None else 0o600, exist_ok=False)
    if mode is not None:
        with suppress(OSError):  # Some file systems have no permissions.
            temporary.chmod(mode | stat.S_IRUSR | stat.S_IWUSR)
    return temporary


@contextmanager
def reporting(output: Output) -> Generator[None]:
    try:
        yield
    except OSError as error:
        if isinstance(error, BrokenPipeError) or is_from_callback(error):
            raise
        name = output if isinstance(output, Path) else "the output"
        raise CompileError(f"cannot write {name}: {error.strerror or error}") from None


@contextmanager
def replacing(output: Output) -> Generator[Path]:
    """Give an empty file, which becomes the output if the block ends normally."""
    with reporting(output):
        if isinstance(output, Path) and not is_stream(output):
            target = behind_links(output)
            temporary = new_file_beside(target)
            try:
                yield temporary
                temporary.replace(target)
            finally:
                temporary.unlink(missing_ok=True)
        else:
            import tempfile

            with tempfile.TemporaryDirectory(prefix="torchdown-") as folder:
                temporary = new_file_beside(Path(folder, "output"))
                yield temporary
                _send(temporary, output)


def _send(path: Path, output: Output) -> None:
    with path.open("rb") as file:
        if isinstance(output, Path):
            with output.open("ab") as stream:
                shutil.copyfileobj(file, stream)
        else:
            shutil.copyfileobj(file, output)
            output.flush()


def write_bytes(output: Output, content: bytes) -> None:
    if isinstance(output, Path):
        with replacing(output) as temporary:
            temporary.write_bytes(content)
    else:
        with reporting(output):
            output.write(content)
            output.flush()


def link_or_copy(source: Path, target: Path) -> None:
    """Replace `target`, in one step, by a file with the content of `source`."""
    second = source.with_suffix(".link")
    try:
        try:
            os.link(source, second)
        except OSError:
            shutil.copy(source, second)
        second.replace(target)
    finally:
        second.unlink(missing_ok=True)


def point(link: Path, target: Path) -> None:
    """Replace `link`, in one step, by a symbolic link to `target`."""
    temporary = _temporary_name(link)
    try:
        temporary.symlink_to(os.path.relpath(target, link.parent.resolve()))
        temporary.replace(link)
    finally:
        temporary.unlink(missing_ok=True)
