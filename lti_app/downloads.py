"""Files that a browser should save."""

from io import BytesIO

from flask import Response, send_file


def download(content: bytes, name: str) -> Response:
    response = send_file(BytesIO(content), as_attachment=True, download_name=" ".join(name.split()))
    return response
