import onnx
import pytest

from torchdown.tools import cli


@pytest.fixture
def verify(tmp_path, capsys):
    """Verify the bytes of an archive against a ModelProto, and return the status and all that is printed."""

    def run(archive, converted, *words):
        (tmp_path / "model.pt").write_bytes(archive)
        onnx.save(converted, tmp_path / "model.onnx")
        status = cli.main(["verify", str(tmp_path / "model.pt"), str(tmp_path / "model.onnx"), *words])
        return status, "".join(capsys.readouterr())

    return run
