"""Just enough PDF for a sticker sheet: rectangles, thin lines, circles and Helvetica."""

import zlib
from collections.abc import Iterable, Sequence

Rectangle = tuple[float, float, float, float]  # left, top, width, height

_POINTS_A_MM = 72 / 25.4
_ARC = 0.5523  # how far a Bézier curve's handles reach, in radii, to draw a quarter of a circle
_FONTS = "".join(
    f"/{name} << /Type /Font /Subtype /Type1 /BaseFont /{name} /Encoding /WinAnsiEncoding >>"
    for name in ("Helvetica", "Helvetica-Bold")
)
_DIGIT_WIDTH, _OTHER_WIDTHS = 0.556, {" ": 0.278, ".": 0.278, "-": 0.333}  # in ems, for both fonts


class Page:
    """Lengths are in millimetres, and places are measured from the top left."""

    def __init__(self, width: float, height: float) -> None:
        self.width, self.height = width, height
        scale = _POINTS_A_MM
        self.commands = [f"{scale:.6f} 0 0 {-scale:.6f} 0 {height * scale:.3f} cm 0.15 w 0.5 G"]

    def fill(self, rectangles: Iterable[Rectangle]) -> None:
        """Fills them as one shape, so that no seam shows where they touch."""
        self.commands += [*(f"{_numbers(*rectangle)} re" for rectangle in rectangles), "f"]

    def outline(self, *rectangle: float) -> None:
        self.commands.append(f"{_numbers(*rectangle)} re S")

    def circle(self, x: float, y: float, radius: float) -> None:
        self.commands.append(f"{_numbers(x + radius, y)} m")
        for turn in (1, 1j, -1, -1j):
            points = [complex(x, y) + radius * turn * step for step in (1 + _ARC * 1j, _ARC + 1j, 1j)]
            self.commands += [*(_numbers(point.real, point.imag) for point in points), "c"]
        self.commands.append("s")

    def write(self, x: float, baseline: float, text: str, size: float, bold: bool = False) -> None:
        """The font has the letters of Western Europe. Any other is printed as a question mark."""
        font = "Helvetica-Bold" if bold else "Helvetica"
        letters = text.encode("cp1252", "replace").hex()
        self.commands.append(f"BT /{font} {size} Tf 1 0 0 -1 {_numbers(x, baseline)} Tm <{letters}> Tj ET")

    def write_number(self, centre: float, baseline: float, number: str, size: float) -> None:
        width = size * sum(_OTHER_WIDTHS.get(sign, _DIGIT_WIDTH) for sign in number)
        self.write(centre - width / 2, baseline, number, size, bold=True)


def document(pages: Sequence[Page], title: str) -> bytes:
    """The file asks to be printed at its true size."""
    kids = " ".join(f"{4 + 2 * place} 0 R" for place in range(len(pages)))
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R /ViewerPreferences << /PrintScaling /None >> >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>".encode(),
        f"<< /Title <feff{title.encode('utf-16-be').hex()}> >>".encode(),
    ]
    for page in pages:
        size = _numbers(page.width * _POINTS_A_MM, page.height * _POINTS_A_MM)
        drawing = zlib.compress("\n".join(page.commands).encode())
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {size}] /Resources << /Font << {_FONTS} >> >> "
            f"/Contents {len(objects) + 2} 0 R >>".encode(),
            b"<< /Length %d /Filter /FlateDecode >>\nstream\n%b\nendstream" % (len(drawing), drawing),
        ]
    file, index = b"%PDF-1.6\n%\xe2\xe3\xcf\xd3\n", b"0000000000 65535 f \n"
    for number, content in enumerate(objects, start=1):
        index += b"%010d 00000 n \n" % len(file)
        file += b"%d 0 obj\n%b\nendobj\n" % (number, content)
    count = len(objects) + 1
    trailer = b"trailer\n<< /Size %d /Root 1 0 R /Info 3 0 R >>\nstartxref\n%d\n" % (count, len(file))
    return file + b"xref\n0 %d\n" % count + index + trailer + b"%%EOF\n"


def _numbers(*values: float) -> str:
    return " ".join(f"{value:.3f}" for value in values)
