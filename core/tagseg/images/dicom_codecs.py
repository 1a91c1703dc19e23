"""A pydicom decoder plugin over imagecodecs. pydicom's own choice for JPEG Lossless is under the GPL."""

from typing import Any

import imagecodecs
from pydicom import uid
from pydicom.pixels.decoders.base import get_decoder

_PLUGIN = "imagecodecs"
_CODECS = {
    uid.JPEGLossless: imagecodecs.jpeg_decode,
    uid.JPEGLosslessSV1: imagecodecs.jpeg_decode,
    uid.JPEGExtended12Bit: imagecodecs.jpeg_decode,
    uid.JPEGLSLossless: imagecodecs.jpegls_decode,
    uid.JPEGLSNearLossless: imagecodecs.jpegls_decode,
    uid.JPEG2000Lossless: imagecodecs.jpeg2k_decode,
    uid.JPEG2000: imagecodecs.jpeg2k_decode,
}
DECODER_DEPENDENCIES = dict.fromkeys(_CODECS, (_PLUGIN,))


def plugin_for(syntax: uid.UID) -> str | None:
    """The plugin to ask pydicom for: blank to leave it the choice, and None if nothing can decode this."""
    if syntax in _CODECS:
        return _PLUGIN
    try:
        return "" if get_decoder(syntax).is_available else None
    except NotImplementedError:
        return None


def is_available(syntax: str) -> bool:
    return syntax in _CODECS


def decode_frame(source: bytes, runner: Any) -> bytes:
    pixels = _CODECS[runner.transfer_syntax](source)
    if pixels.ndim == 3:
        runner.set_option("planar_configuration", 0)
        if runner.transfer_syntax == uid.JPEGExtended12Bit:  # the decoder has converted it
            runner.set_option("photometric_interpretation", "RGB")
    # Shifting up and down again carries the sign of, say, 12 bits through all 16.
    spare, kind = runner.bits_allocated - runner.bits_stored, "i" if runner.pixel_representation else "u"
    return bytes((pixels.astype(f"<{kind}{runner.bits_allocated // 8}") << spare >> spare).tobytes())


for _syntax in _CODECS:
    get_decoder(_syntax).add_plugin(_PLUGIN, (__name__, decode_frame.__name__))
