"""Draw speed against accuracy on IMDB, from the JSON of a benchmark run.

python3 dev.py bench --benchmark-json=run.json
python -m benchmarks.chart run.json > docs/speed.svg
"""

import json
import math
import sys

WIDTH, HEIGHT, LEFT, BOTTOM = 680, 300, 60, 250


def x_of(speed: float) -> float:
    return LEFT + 200 * math.log10(speed)


def y_of(accuracy: float) -> float:
    return BOTTOM - 55 * (accuracy - 89)


def label(x: float, y: float, text: object, anchor: str = "middle") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{text}</text>'


def chart(run: dict) -> str:
    parts = [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>']
    for speed in (1, 10, 100, 1000):
        parts += [
            f'<path d="M{x_of(speed):.0f} 30V{BOTTOM}" stroke="#ddd"/>',
            label(x_of(speed), BOTTOM + 18, speed),
        ]
    for accuracy in range(89, 94):
        parts.append(f'<path d="M{LEFT} {y_of(accuracy)}H{x_of(1000):.0f}" stroke="#ddd"/>')
        parts.append(label(LEFT - 8, y_of(accuracy) + 4, f"{accuracy}%", "end"))
    parts.append(label(WIDTH / 2, HEIGHT - 10, "MB of text a second (logarithmic)"))
    parts.append(label(LEFT, 18, "Accuracy and speed on IMDB's test set", "start"))
    for row in (each["extra_info"] for each in run["benchmarks"] if each["group"] == "imdb"):
        if "accuracy" in row:
            x, y = x_of(row["megabytes"] / row["seconds"]), y_of(100 * row["accuracy"])
            name = row["system"].replace(", trained", "")
            colour = "#1565c0" if name.startswith("fastsent") else "#777"
            parts.append(f'<circle cx="{x:.0f}" cy="{y:.0f}" r="6" fill="{colour}"/>')
            parts.append(
                label(x, y + (22 if "2 threads" in name else -11), name, "start" if x < 100 else "middle")
            )
    frame = f'xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}"'
    return "\n".join([f'<svg {frame} font-family="sans-serif" font-size="13">', *parts, "</svg>"])


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") as file:
        print(chart(json.load(file)))
