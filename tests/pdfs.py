from pypdfium2 import PdfDocument


def words_in(path):
    """The text of a PDF, as a reader could select it."""
    return PdfDocument(path.read_bytes())[0].get_textpage().get_text_range().replace("\u200b", "").split()
