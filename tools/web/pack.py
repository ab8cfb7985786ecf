"""Packs the bundles, the firmware, the examples and the licences into build/web/rvbox.html."""

import base64
import gzip
import hashlib
import json
import re
from pathlib import Path
from string import Template

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = ROOT / "build"

# The page's examples, by group, as patterns under examples/.
GROUPS = {
    "First steps": ["hello.s", "sum.s", "crash.s", "schedule.s"],
    "Devices and traps": ["snake.s", "blink.s", "button.s", "interrupt-echo.s", "exceptions.s",
                          "scheduler.s"],
    "Labs for the Pico 2": ["labs/*/*.s"],
    "Other course machines": ["jim-clock.s", "wisc-squares.s"],
}


def example(group: str, path: Path) -> dict[str, object]:
    """The opening comment gives the summary, and any bitmap size or timing model."""
    text = path.read_text(encoding="utf-8")
    comment = " ".join(re.findall(r"(?m)^[#;] (.*)", text))
    summary = re.split(r"\.\s|: `| \(docs/", comment + " ")[0] + "."
    settings: dict[str, object] = {}
    if size := re.search(r"--bitmap-size (\w+)", comment):
        settings |= {"bitmap": True, "bitmapSize": size[1]}
    if model := re.search(r"`timing ([\w-]+)`", comment):
        settings["timing"] = model[1]
    name = path.name if path.parent.name == "examples" else f"lab-{path.name}"
    return {"name": name, "group": group, "summary": summary, "text": text,
            "settings": settings}


def examples() -> list[dict[str, object]]:
    return [example(group, path) for group, patterns in GROUPS.items() for pattern in patterns
            for path in sorted((ROOT / "examples").glob(pattern))]


def licences() -> str:
    """Our own, and that of each library in the bundle. Those with the same text share it."""
    names: dict[str, list[str]] = {(ROOT / "LICENSE").read_text(encoding="utf-8"): ["rvbox"]}
    for folder, package in json.loads((HERE / "package-lock.json").read_text())["packages"].items():
        if folder and not package.get("dev"):
            text = next((HERE / folder).glob("LICENSE*")).read_text(encoding="utf-8")
            names.setdefault(text, []).append(folder.removeprefix("node_modules/"))
    return "\n\n".join(f"{', '.join(each)}\n\n{text}" for text, each in names.items())


def as_json(value: object) -> str:
    return json.dumps(value).replace("<", "\\u003c")


def packed(path: Path) -> str:
    return base64.b64encode(gzip.compress(path.read_bytes(), mtime=0)).decode()


def bundle(name: str) -> str:
    """esbuild writes nothing that could end the element that holds it."""
    return (BUILD / "web" / name).read_text(encoding="utf-8")


def main() -> None:
    parts = {"worker": bundle("worker.js"), "firmware": packed(BUILD / "wasm/rvbox.wasm"),
             "uf2": packed(BUILD / "pico2/rvbox.uf2"), "examples": as_json(examples()),
             "licences": as_json(licences())}
    embedded = "\n".join(f'<script type="text/plain" id="embedded-{name}">{text}</script>'
                         for name, text in parts.items())
    script = bundle("main.js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    page = Template((HERE / "page.html").read_text(encoding="utf-8")).substitute(
        script=script, script_hash=f"'sha256-{digest}'", style=bundle("main.css"),
        embedded=embedded)
    (BUILD / "web/rvbox.html").write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
