"""Archives in memory, taken apart and put together again."""

import io
import zipfile
from pathlib import Path

from torchdown.ir.weights import Source


def source(content, name="model"):
    return Source(Path(name).absolute(), content)


def members(content):
    """The records of an archive that PyTorch wrote, without the top folder."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name.partition("/")[2]: archive.read(name) for name in archive.namelist()}


def zipped(records, top="model/", compression=zipfile.ZIP_STORED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", compression) as archive:
        for name, content in records.items():
            archive.writestr(zipfile.ZipInfo(top + name), content, compression)
    return stream.getvalue()


def written_by(save, value, **options):
    """What `torch.save` or the like writes."""
    stream = io.BytesIO()
    save(value, stream, **options)
    return stream.getvalue()
