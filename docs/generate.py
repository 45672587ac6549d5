"""Write catalogue.md and errata.md from the statements: python docs/generate.py"""

from pathlib import Path

import exactmix as em
from exactmix.verification import markdown

NOTICE = "<!-- Written by docs/generate.py from the statements in proofs/. -->\n\n"


def pages() -> dict[Path, str]:
    catalogue = em.catalogue()
    printed = [(s.description, em.verify(erratum)) for s in catalogue for erratum in s.errata]
    folder = Path(__file__).parent
    return {
        folder / "catalogue.md": NOTICE + markdown.listing(list(catalogue), catalogue),
        folder / "errata.md": NOTICE + markdown.errata(printed, catalogue),
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
