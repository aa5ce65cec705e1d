"""Using the student's pages as a browser without script would."""

from urllib.parse import urldefrag, urlsplit

from lxml import html


def words(element):
    return " ".join(element.text_content().split())


def line(person, path):
    """What a page says above its reading, if anything."""
    return next(map(words, person.page(path).xpath("//*[@id='before']")), None)


def refresher(person, path):
    """The address that this line opens."""
    return person.page(path).get_element_by_id("before").get("href")


def passages(person, path):
    """The numbers of the sections from which that refresher shows this person passages."""
    sources = person.page(refresher(person, path)).xpath("//section/*[@class='whence']/bdi")
    return [words(source).split()[0] for source in sources]


def steps(person, path):
    """The numbers of the whole sections that this person has yet to read for the one at `path`."""
    page = person.page(f"path/sections?goal={':'.join(path.split('/')[1:])}")
    titles = page.xpath("//*[@class='step-title'][not(span = 'Done')]/a")
    return [words(title).split()[0] for title in titles]


def link(page, text):
    return page.xpath(".//a[contains(normalize-space(), $text)]/@href", text=text)[0]


def last_part(address):
    return urlsplit(address).path.rpartition("/")[2]


def open_link(person, address):
    return person.page(urldefrag(address).url)


def press(person, path, label, **fields):
    """Press the button with this name on the page at `path`, and return the page that follows."""
    path = urldefrag(person.url(path)).url
    button = person.page(path).xpath(
        "//button[starts-with(@aria-label, $label) or normalize-space() = $label]", label=label
    )[0]
    form = next(button.iterancestors("form"))
    data = {}
    for name, value in form.form_values():
        data.setdefault(name, []).append(value)
    if button.get("name"):
        data[button.get("name")] = button.get("value", "")
    response = person.post(form.action or path, data=data | fields, headers={"Referer": path})
    assert response.status_code == 303, words(html.fromstring(response.text))
    return open_link(person, response.location)
