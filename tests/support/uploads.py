"""Files in the forms that the API and the readers take."""

import base64
import io
import zipfile


def as_file(name, data):
    data = data.encode() if isinstance(data, str) else data
    return {"name": name, "content": base64.b64encode(data).decode()}


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()
