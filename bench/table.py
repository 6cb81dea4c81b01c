"""Markdown tables that also read well on a terminal."""

Row = dict[str, str]  # cells by their column's heading


def markdown(rows: list[Row]) -> str:
    """The first column is aligned left; the others hold figures and are aligned right."""
    headings = list(rows[0])
    widths = [max(len(heading), *(len(row[heading]) for row in rows)) for heading in headings]

    def line(cells: list[str]) -> str:
        figures = [cell.rjust(width) for cell, width in zip(cells[1:], widths[1:])]
        return f"| {' | '.join([cells[0].ljust(widths[0]), *figures])} |"

    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    body = [[row[heading] for heading in headings] for row in rows]
    return "\n".join(line(cells) for cells in [headings, rule, *body])


def percent(part: int, whole: int) -> str:
    return f"{part / whole:.1%}" if whole else "-"
