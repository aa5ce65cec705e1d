"""Files that a browser should save."""

from io import BytesIO

from flask import Response, send_file

# A book's SVG or PDF, opened alone, must not act as one of our pages.
SANDBOX = "sandbox allow-downloads; default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def download(content: bytes, name: str) -> Response:
    response = send_file(BytesIO(content), as_attachment=True, download_name=" ".join(name.split()))
    return response
