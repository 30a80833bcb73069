"""What a TIFF's tags say about its pages, beyond what Pillow applies."""

import math

from PIL import ExifTags, ImageSequence
from PIL.TiffImagePlugin import TiffImageFile

_THUMBNAIL_OR_MASK = 0b101  # bits of NewSubfileType
_OLD_THUMBNAIL = 2  # a value of SubfileType
_MOST_STRETCH = 4.5  # a fax is at most 408 by 98 dpi; more is a faulty tag


def page_frames(image: TiffImageFile) -> list[int]:
    """The frames that are pages, and not a thumbnail or a mask of one."""
    pages = [
        number
        for number, _ in enumerate(ImageSequence.Iterator(image))
        if not image.tag_v2.get(ExifTags.Base.NewSubfileType, 0) & _THUMBNAIL_OR_MASK
        and image.tag_v2.get(ExifTags.Base.SubfileType) != _OLD_THUMBNAIL
    ]
    return pages or [0]


def square_pixel_size(image: TiffImageFile) -> tuple[int, int]:
    """The upright frame's size once its coarser axis is stretched to the finer one's resolution."""
    tags = image.tag_v2
    across, down = (
        float(tags.get(tag) or math.nan)
        for tag in (ExifTags.Base.XResolution, ExifTags.Base.YResolution)
    )
    ratio = across / down
    if not 1 / _MOST_STRETCH < ratio < _MOST_STRETCH:
        return image.size
    if tags.get(ExifTags.Base.Orientation, 1) > 4:  # a quarter turn, which `size` has already
        ratio = 1 / ratio
    return round(image.width * max(1, 1 / ratio)), round(image.height * max(1, ratio))


def grey_range(image: TiffImageFile) -> tuple[int, int]:
    """The levels of black and of white in a frame of more than 8 bits."""
    tags = image.tag_v2
    (top, *_) = tags.get(ExifTags.Base.MaxSampleValue) or (
        2 ** tags[ExifTags.Base.BitsPerSample][0] - 1,
    )
    top = max(top, 255)
    return (top, 0) if tags.get(ExifTags.Base.PhotometricInterpretation) == 0 else (0, top)
