"""Making a picture fit for a model: upright, scaled down, and with nothing in it but its pixels."""

from __future__ import annotations

import io
import math
import re
import struct
from base64 import b64encode
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pulse_tui.core.errors import BadInput
from pulse_tui.core.messages import Picture
from pulse_tui.core.text import file_size

if TYPE_CHECKING:
    from PIL.Image import Image

LARGEST_PICTURE = 50_000_000
MOST_PIXELS_READ = 64_000_000
"""A JPEG may have more, since it is scaled as it is read."""
MOST_PIXELS_SENT = 2_100_000
"""A screen of 1920 by 1080 goes unchanged."""
LONGEST_SIDE = 2000
LARGEST_PNG = 1_000_000
"""A larger one is most likely a photograph, and goes as a JPEG."""
FITTING_SECONDS = 20

_HEIC = rb"....ftyp(hei[cx]|hevc|mif1)"
_SIGNATURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|BM....\0\0\0\0|....ftypavi[fs]|" + _HEIC, re.DOTALL
)
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "AVIF")
_KINDS = "Pulse takes PNG, JPEG, GIF, WebP, BMP, AVIF and HEIC."
PICTURE_ENDINGS = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".avif", ".heic", ".heif")


class UnusablePicture(BadInput):
    """The message names the picture and the cause."""


@dataclass(frozen=True)
class FittedPicture(Picture):
    about: str
    """Such as '4032 by 3024 pixels, scaled down'."""


def is_picture(name: str, data: bytes) -> bool:
    """By its content. One that only has a picture's name is taken for a damaged picture, unless it is a document."""
    if _SIGNATURE.match(data):
        return True
    return name.lower().endswith(PICTURE_ENDINGS) and not data.startswith((b"%PDF-", b"II*\0", b"MM\0*"))


async def fit_picture(name: str, data: bytes) -> FittedPicture:
    """Decoded in a child process, with limits on time and memory. Raises `UnusablePicture`."""
    from pulse_tui.documents.child_process import ChildProcess, Stopped

    if len(data) > LARGEST_PICTURE:
        raise UnusablePicture(
            f"{name} is over {file_size(LARGEST_PICTURE)}, the limit for a picture.", "Scale it down."
        )
    if not _SIGNATURE.match(data):
        raise UnusablePicture(f"{name} is {'not a picture of a known kind' if data else 'empty'}.", _KINDS)
    try:
        async with ChildProcess(FITTING_SECONDS) as child:
            return await child.run(fitted, name, data)
    except Stopped as error:
        raise UnusablePicture(
            f"{name} could not be read: {error.message}.", "Save it again, or scale it down."
        ) from error


def fitted(name: str, data: bytes) -> FittedPicture:
    """The work of `fit_picture`, in this process."""
    from PIL import Image, ImageFile, UnidentifiedImageError

    Image.MAX_IMAGE_PIXELS = None  # the limit here is lower, and counts what is really decoded
    try:
        ImageFile.LOAD_TRUNCATED_IMAGES = True  # while it opens, this forgives damage to what is not pixels
        opened = _opened(name, data)
        ImageFile.LOAD_TRUNCATED_IMAGES = False
        width, height = opened.size
        opened.draft(None, _size_to_send(opened))
        if opened.width * opened.height > MOST_PIXELS_READ:
            raise UnusablePicture(f"{name} has too many pixels ({width:,} by {height:,}).", "Scale it down.")
        is_animated = opened.format != "MPO" and getattr(opened, "is_animated", False)
        is_photograph = opened.format in ("JPEG", "MPO", "HEIF")
        picture = _on_white(opened)
        picture = picture.resize(_size_to_send(picture), Image.Resampling.LANCZOS)
        picture = _upright(picture, opened)
    except (UnusablePicture, MemoryError):
        raise
    except Exception as error:  # each of Pillow's decoders has its own errors
        cause = "its header cannot be read" if isinstance(error, UnidentifiedImageError) else str(error)
        raise UnusablePicture(f"{name} is damaged ({cause}).", "Save or fetch it again.") from error
    finally:
        ImageFile.LOAD_TRUNCATED_IMAGES = False
    notes = [f"{picture.width} by {picture.height} pixels"]
    if picture.width * picture.height < width * height:
        notes.append("scaled down")
    if is_animated:
        notes.append("only its first frame")
    media_type, content = _encoded(picture, is_photograph)
    return FittedPicture(media_type, b64encode(content).decode(), ", ".join(notes))


def _opened(name: str, data: bytes) -> Image:
    from PIL import Image

    if not re.match(_HEIC, data, re.DOTALL):
        return Image.open(io.BytesIO(data), formats=_FORMATS)
    try:
        import pi_heif
    except ImportError:
        hint = "Install Pulse with its 'heic' extra, or save the picture as a JPEG."
        raise UnusablePicture(f"{name} is a HEIC picture, which needs a decoder that is not installed.", hint) from None
    pi_heif.register_heif_opener()
    return Image.open(io.BytesIO(data), formats=("AVIF", "HEIF"))


def _size_to_send(picture: Image) -> tuple[int, int]:
    width, height = picture.size
    scale = min(1, LONGEST_SIDE / max(width, height), math.sqrt(MOST_PIXELS_SENT / (width * height)))
    return max(1, int(width * scale)), max(1, int(height * scale))


def _on_white(picture: Image) -> Image:
    """In plain RGB. Many servers paint what is transparent black, and dark text on it would be lost."""
    from PIL import Image

    if picture.mode.startswith("I"):  # 16 bits, which converting would clip to white
        picture = picture.convert("I").point(lambda value: value / 256)
    if not picture.has_transparency_data:
        return picture.convert("RGB")
    layer = picture.convert("RGBA")
    page = Image.new("RGB", picture.size, "white")
    page.paste(layer, mask=layer)
    return page


def _upright(picture: Image, original: Image) -> Image:
    """Only the one tag is read: cameras write many that are broken."""
    from PIL import ExifTags, Image, ImageOps

    exif = Image.Exif()
    with suppress(SyntaxError, ValueError, TypeError, struct.error):
        exif[ExifTags.Base.Orientation] = int(original.getexif().get(ExifTags.Base.Orientation, 1))
    picture.info = {"exif": exif.tobytes()}
    return ImageOps.exif_transpose(picture)


def _encoded(picture: Image, is_photograph: bool) -> tuple[str, bytes]:
    picture.info = {}  # place, time, camera, comments and the thumbnail
    if not is_photograph:
        png = io.BytesIO()
        picture.save(png, "PNG")
        if png.tell() <= LARGEST_PNG:
            return "image/png", png.getvalue()
    jpeg = io.BytesIO()
    picture.save(jpeg, "JPEG", quality=85)
    return "image/jpeg", jpeg.getvalue()
