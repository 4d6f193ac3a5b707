"""Draws docs/performance.svg from the first table of docs/performance.md.

python3 -m bench.chart
"""

import math
import re
from dataclasses import dataclass
from html import escape

from bench.rows import HEADING
from tools.projects import ROOT

PAGE = ROOT / "docs" / "performance.md"
CHART = PAGE.with_suffix(".svg")
PEERS = ("Ninja", "warm Bazel", "cold Bazel", "starlark-go")
WIDTH, LINE, TOP, AXIS, PER_DECADE = 900, 18, 46, 520, 150
TICKS = (0.5, 1, 2, 5, 10, 20, 50, 100, 200)


@dataclass(frozen=True)
class Bar:
    peer: str
    label: str
    factor: float  # the peer's median over Thyme's
    goal: float


def bars(page: str) -> list[Bar]:
    table = page.partition(HEADING)[2].partition("\n\n")[0]
    found = []
    for line in table.strip().splitlines():
        workload, work, _, peer, ratio, goal = (cell.strip() for cell in line.split("|")[1:-1])
        label = ": ".join(filter(None, [workload, work.replace("`", "")]))
        factors = 1 / float(ratio), 1 / float(re.findall(r"[\d.]+", goal)[0])
        found += [Bar(name, label, *factors) for name in PEERS if peer.startswith(name)]
    return found


def x_of(factor: float) -> int:
    return round(AXIS + PER_DECADE * math.log10(factor))


def text(x: int, y: int, words: str, style: str) -> str:
    return f'<text x="{x}" y="{y}" {style}>{escape(words)}</text>'


def draw_bar(bar: Bar, y: int) -> list[str]:
    left, right = sorted([AXIS, x_of(bar.factor)])
    colour = "#3b7d4f" if bar.factor >= bar.goal else "#c4622d"
    return [
        text(x_of(TICKS[0]) - 12, y, bar.label, 'text-anchor="end"'),
        f'<path d="M{left} {y - 4}H{max(right, left + 2)}" stroke="{colour}" stroke-width="12"/>',
        f'<path d="M{x_of(bar.goal)} {y - 12}v16" stroke="black" stroke-width="2"/>',
        text(max(right, x_of(bar.goal)) + 6, y, f"{bar.factor:.3g}", 'fill="#444"'),
    ]


def draw(page: str) -> str:
    shapes, y = [], TOP
    for peer in PEERS:
        y += LINE + 6
        shapes.append(text(8, y, f"Beside {peer}", 'font-weight="bold"'))
        for bar in bars(page):
            if bar.peer == peer:
                y += LINE
                shapes += draw_bar(bar, y)
    title = "How many times faster, or smaller, Thyme is. A black mark is the goal."
    grid = [f'<path d="M{x_of(tick)} {TOP + 4}V{y + 6}" stroke="#ddd"/>' for tick in TICKS]
    grid += [text(x_of(tick), TOP, str(tick), 'text-anchor="middle"') for tick in TICKS]
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {y + LINE}"'
            ' font-family="sans-serif" font-size="12">',
            '<rect width="100%" height="100%" fill="white"/>',
            text(8, 20, title, 'font-size="14"'),
            *grid,
            *shapes,
            "</svg>\n",
        ]
    )


if __name__ == "__main__":
    CHART.write_text(draw(PAGE.read_text()))
