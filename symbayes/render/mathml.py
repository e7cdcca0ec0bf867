"""LaTeX mathematics as MathML, which browsers typeset with no script."""

from __future__ import annotations

import re
from html import escape, unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

# An author's LaTeX can ask for links and styles, so only attributes of layout are let through.
_LAYOUT = frozenset(
    "accent accentunder columnalign displaystyle form largeop linethickness lspace mathvariant maxsize minsize "
    "movablelimits rspace scriptlevel stretchy symmetric width".split()
)
_SCRIPTS = {"msup": 1, "msub": 1, "msubsup": 2}


def mathml(tex: str, display: bool = False) -> str:
    tex = re.sub(r"\\mathrm(?=\{[A-Za-z]+\})", r"\\text", tex)  # the converter leaves a lone letter italic
    tex = re.sub(r"(\\(?:begin|end))\{(?:aligned|gathered|split)\}", r"\1{align*}", tex)  # and knows only this one
    root = convert_to_element(tex, display="block" if display else "inline")
    style = ' displaystyle="true"' if display else ""
    return f"<math{style}>{''.join(map(_written, root))}</math>"


def _written(node: Element) -> str:
    tag, text = node.tag, unescape(node.text or "")
    attributes = {name: value for name, value in node.attrib.items() if name in _LAYOUT}
    if tag == "munder" and node[-1].text and unescape(node[-1].text) == "―":
        # The font does not stretch this bar, and a short one would turn a falling factorial's + into ±.
        return f'<mrow style="border-bottom: 0.06em solid; padding-bottom: 0.1em">{_written(node[0])}</mrow>'
    if text == "∞":
        tag = "mi"
    if tag == "msub" and node[0].text == "lim":
        tag = "munder"
    if tag == "mo" and text == "/":
        attributes |= {"lspace": "0", "rspace": "0"}
    if tag == "mi" and text in "ΓΔΘΛΞΠΣΦΨΩ" and text:
        attributes["mathvariant"] = "normal"
    if tag == "mo" and text.isalpha():  # log, lim: a thin space after the word, and none before
        attributes |= {"lspace": "0", "rspace": "0.1em", "movablelimits": "true"}
    if tag == "mo" and text in ("(", ")", "[", "]", "|", "/") and "minsize" not in attributes:
        attributes.setdefault("stretchy", "false")
    written = "".join(f' {name}="{escape(value)}"' for name, value in attributes.items())
    children = list(map(_written, node))
    if (scripts := _SCRIPTS.get(tag)) and len(children) > scripts + 1:  # the converter leaves a binomial in pieces
        children[:-scripts] = [f"<mrow>{''.join(children[:-scripts])}</mrow>"]
    return f"<{tag}{written}>{escape(text)}{''.join(children)}</{tag}>"
