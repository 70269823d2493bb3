"""Unpacks a ZIP file's members within the sizes that it declares."""

import zipfile

from pqlab_core.errors import InputError, quoted


def read_member(archive: zipfile.ZipFile, name: str) -> bytes:
    """`ZipFile.read` inflates up to a gigabyte before it looks at the declared size."""
    member = archive.getinfo(name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # The other methods cannot be stopped part way.
        raise InputError(f"{quoted(name)} is not compressed with Deflate; pack it as a plain ZIP")
    with archive.open(member) as stream:
        return stream.read(member.file_size + 1)
