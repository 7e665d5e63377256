"""The headline figures as an SVG of six bar charts, each on a linear scale from zero."""

from html import escape

from speed.clients import CLIENTS
from speed.figures import TITLES, Figures, rounded

PANELS = {
    "paced_chunks_per_cpu_s": "more is better",
    "ttft_p99_error_ms": "less is better",
    "crowded_chunks_per_cpu_s": "more is better",
    "peak_memory_mb": "less is better",
    "flood_chunks_per_cpu_s": "more is better",
    "first_request_s": "less is better",
}
COLOURS = {"wattmark": "#0b7a75", "floor": "#c3c9d1", "llmnop": "#76808f", "aiperf": "#76808f", "guidellm": "#76808f"}
PANEL_WIDTH, ROW_HEIGHT, LABEL_WIDTH, BAR_WIDTH, MARGIN = 430, 27, 116, 222, 24


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}" {style}>{escape(words)}</text>'


def panel(name: str, figures: Figures, left: int, top: int) -> list[str]:
    # The floor only bounds the cost of a chunk; it is no load generator.
    clients = [client for client in COLOURS if client != "floor" or name.endswith("chunks_per_cpu_s")]
    values = {client: figures[name].get(client) for client in clients if client != "llmnop" or client in figures[name]}
    largest = max((value for value in values.values() if value), default=1)
    shapes = [
        text(left, top + 12, TITLES[name], 'font-size="15" font-weight="600"'),
        text(left, top + 30, PANELS[name], 'font-size="12" fill="#667080"'),
    ]
    for row, (client, value) in enumerate(values.items()):
        x, y = left + LABEL_WIDTH, top + 42 + row * ROW_HEIGHT
        weight = 'font-weight="600"' if client == "wattmark" else ""
        shapes.append(text(left, y + 14, CLIENTS[client].title, weight))
        if value is None:
            shapes.append(text(x, y + 14, "not measured", 'fill="#667080"'))
            continue
        width = round(max(1.5, BAR_WIDTH * value / largest), 1)
        shapes.append(f'<rect x="{x}" y="{y}" width="{width}" height="19" rx="1.5" fill="{COLOURS[client]}"/>')
        shapes.append(text(x + width + 7, y + 14, rounded(value), weight))
    return shapes


def chart(figures: Figures) -> str:
    width, height = 2 * PANEL_WIDTH + MARGIN, 622
    shapes = [f'<rect width="{width}" height="{height}" rx="8" fill="#fff"/>']
    for index, name in enumerate(PANELS):
        shapes += panel(name, figures, MARGIN + index % 2 * PANEL_WIDTH, MARGIN + index // 2 * 200)
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" height="{height}"'
        ' role="img" font-family="Inter, system-ui, sans-serif" font-size="13" fill="#1c2430">'
    )
    return "\n".join([opening, "<title>wattmark against other load generators</title>", *shapes, "</svg>", ""])
