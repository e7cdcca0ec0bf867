"""The HTML, in a real browser."""

import json
import shutil
from pathlib import Path

import pytest

TITLE = "<script>document.title = 'ran'</script> & 100%"
SHEET = f'''import symbayes as sb
@sb.exercise({TITLE!r})
def mean():
    """<img src="picture.png"> Find `a/(a + b)`."""
    return sb.prove("Integral(z*z^(a-1)*(1-z)^(b-1)/beta(a,b), (z,0,1)) = a/(a+b)", assume="a > 0, b > 0")
'''
NOTES = r"""For $a > 0$, <script>document.title = 'ran'</script> $\text{<img src=x>} \href{other.html}{a}$
$$
\begin{aligned}
(a + 1)^2 - 1 &= a^2 + 2a + 1 - 1 \\
              &= a(a + 1)
\end{aligned}
$$
"""


@pytest.fixture(scope="module")
def browser():
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        pytest.skip("needs chromium and chromedriver")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = program
    for flag in ("--headless", "--no-sandbox", "--disable-dev-shm-usage", "--window-size=1100,900"):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome


def visit(browser, name):
    """Open a page, and check that it asks for nothing and holds nothing that could."""
    browser.get_log("performance")
    browser.get(address := Path(name).resolve().as_uri())
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    asked = [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]
    assert [url for url in asked if not url.startswith("data:")] == [address]
    assert browser.find_elements("css selector", "script, img, link, iframe, [href], [src]") == []


def test_a_booklet_is_typeset_offline_and_its_titles_are_text(browser, cli):
    Path("sheet.py").write_text(SHEET)
    assert cli("verify", "sheet.py", "--title", TITLE, "-o", "page.html").status == 0
    visit(browser, "page.html")
    assert browser.title == TITLE
    assert [heading.text for heading in browser.find_elements("css selector", "h1, h3")] == [TITLE, TITLE]
    top, bottom = (part.rect for part in browser.find_elements("css selector", ".steps mfrac > *")[:2])
    assert top["y"] + top["height"] <= bottom["y"] + 1
    assert browser.execute_script("return document.fonts.ready.then(all => [...all].map(f => f.status))") == ["loaded"]
    integral = browser.find_element("xpath", "//*[@class='steps']//*[text()='∫']")
    assert integral.rect["height"] > 1.5 * top["height"]


def test_the_whole_booklet_fits_the_page(browser, cli):
    cli("verify", "-o", "page.html")
    visit(browser, "page.html")
    assert browser.execute_script("return document.documentElement.scrollWidth <= window.innerWidth")
    assert (
        browser.execute_script(
            r"return [...document.querySelectorAll('math')].filter(m => /\\|&/.test(m.textContent)).length"
        )
        == 0
    )


def test_checked_steps_are_marked_in_place(browser, cli):
    Path("notes.md").write_text(NOTES)
    assert cli("check", "notes.md", "-o", "page.html").status == 1
    visit(browser, "page.html")
    assert "<img" in browser.find_element("tag name", "body").text
    assert len(browser.find_elements("tag name", "mtr")) == 2
    assert "left side" in browser.find_element("css selector", ".box.refuted").text
    proof = browser.find_element("css selector", ".box.proved")
    assert "Claim." not in proof.text
    proof.find_element("tag name", "summary").click()
    assert "Claim." in proof.text
