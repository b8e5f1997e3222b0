"""Pictures from the system's clipboard, and files that are dropped on a terminal."""

from __future__ import annotations

import asyncio
import hashlib
import io
import os
import shlex
from urllib.parse import unquote

from pulse_tui.conversations.picture_files import PICTURE_ENDINGS
from pulse_tui.conversations.pictures import AttachedPicture, attached_picture
from pulse_tui.core.errors import BadInput, NotFound, describe
from pulse_tui.speech.recordings import RECORDING_ENDINGS

_DOCUMENT_ENDINGS = ".pdf .docx .xlsx .pptx .odt .ods .epub .rtf .csv .eml .tif .tiff"
_ATTACHED_WHEN_DROPPED = (*PICTURE_ENDINGS, *RECORDING_ENDINGS, *_DOCUMENT_ENDINGS.split())
_LONGEST_DROP = 10_000


class NoPictureCopied(NotFound):
    """The clipboard is empty, holds something else, or cannot be reached."""


async def pasted_picture() -> AttachedPicture:
    """Its name comes from its content, so that a name in an earlier message never stands for another picture."""
    data = await asyncio.to_thread(_copied_picture)
    return await attached_picture(f"pasted picture {hashlib.sha256(data).hexdigest()[:4]}", data)


def _copied_picture() -> bytes:
    from PIL import Image, ImageGrab, UnidentifiedImageError

    file = io.BytesIO()
    try:
        copied = ImageGrab.grabclipboard()
        if isinstance(copied, Image.Image):
            copied.save(file, "PNG", compress_level=1, exif=copied.getexif())
    except NotImplementedError:
        hint = "Install wl-clipboard on Wayland, or xclip on X11. Over SSH, attach the file with @."
        raise NoPictureCopied("Pulse cannot reach the clipboard.", hint) from None
    except UnidentifiedImageError:  # xclip hands over text, whatever it is asked for
        pass
    except ChildProcessError as error:
        raise NoPictureCopied(f"Pulse cannot reach the clipboard ({error}).", "Attach the file with @.") from error
    except (OSError, Image.DecompressionBombError) as error:
        raise BadInput(
            f"The picture on the clipboard cannot be read ({describe(error)}).",
            "Save it as a file, and attach that with @.",
        ) from error
    if not file.tell():
        raise NoPictureCopied("The clipboard holds no picture.", "Paste text with your terminal's own key.")
    return file.getvalue()


def dropped_as_mentions(pasted: str) -> str:
    """A terminal pastes a dropped file's path: bare, quoted, escaped or as an address. Empty for any other text."""
    if len(pasted) > _LONGEST_DROP:
        return ""
    try:
        words = shlex.split(pasted)
    except ValueError:  # a bare path may hold one quotation mark
        words = []
    for names in (pasted.strip().splitlines(), words):
        paths = [unquote(name.removeprefix("file://")) if name.startswith("file://") else name for name in names]
        if paths and all(map(_is_attached_when_dropped, paths)):
            return " ".join(map(_mention, paths))
    return ""


def _is_attached_when_dropped(path: str) -> bool:
    return path.startswith("/") and path.lower().endswith(_ATTACHED_WHEN_DROPPED) and os.path.isfile(path)


def _mention(path: str) -> str:
    if path.split() == [path]:
        return f"@{path}"
    return f"@'{path}'" if '"' in path else f'@"{path}"'
