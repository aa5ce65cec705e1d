"""Images that we serve but did not make."""

from io import BytesIO
from typing import IO

from lti_app.core.errors import Refusal
from lti_app.core.files import write_file
from lti_app.core.site import Site
from lti_app.core.subprocess import run_alone

MAX_PIXELS = 60_000_000
LONGEST_SIDE = 1600


def store_image(site: Site, path: str, content: bytes) -> None:
    """In a process of its own: a photograph unpacks to more than all that a web process holds."""
    run_alone(site.settings, _store, path, content)


def _store(site: Site, path: str, content: bytes) -> None:
    write_file(site.files, path, as_webp(BytesIO(content)))


def as_webp(file: IO[bytes]) -> BytesIO:
    """Small enough for a phone, and without the camera's record of where it was taken."""
    from PIL import Image, ImageOps

    try:
        picture: Image.Image = Image.open(file, formats=["JPEG", "PNG", "GIF", "WEBP", "AVIF"])
        if picture.width * picture.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        if picture.mode == "I;16":  # converting would clip it to white
            picture = picture.point(lambda level: level / 256).convert("L")
        elif picture.mode in ("1", "P"):  # these would shrink by dropping whole lines
            picture = picture.convert("L" if picture.mode == "1" else "RGBA")
        picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
        result = BytesIO()
        ImageOps.exif_transpose(picture).convert("RGBA").save(result, "WEBP", quality=85)
    except Image.DecompressionBombError as error:
        raise Refusal("That image has over 60 million pixels. Make it smaller.") from error
    except (OSError, SyntaxError, ValueError) as error:  # each is Pillow's word for damage
        raise Refusal(
            "That file is not a whole JPEG, PNG, GIF or WebP image. Choose one."
        ) from error
    result.seek(0)
    return result
