from tests.epub_tools.small_books import PROSE, codes, files, only_section, picture, read, with_ncx

SHORT, LONG = f"<p>{PROSE * 4}</p>", f"<p>{PROSE * 100}</p>"


def tree(book):
    return [(section.id, section.parent) for section in book.sections]


def test_numbered_sections_in_one_file_become_pages_and_their_subsections_do_not():
    body = f"""<section><h1>1 Tides</h1>{SHORT}<section id="m"><h2>1.1 Moon</h2>{SHORT}
        <h3 id="p">1.1.1 Phases</h3>{SHORT}</section><a id="old"/><h2 id="s">1.2 Sun</h2>
        <p><a href="#p">Phases</a> <a href="#old">here</a></p></section>"""
    sections = [
        ("1.1 Moon", "a.xhtml#m", [("1.1.1 Phases", "a.xhtml#p")]),
        ("1.2 Sun", "a.xhtml#s"),
    ]
    book = read(files(body, [("1 Tides", "a.xhtml", sections)]))
    assert tree(book) == [("tides", None), ("moon", "tides"), ("sun", "tides")]
    _, moon, sun = book.sections
    assert (moon.href, moon.number, moon.title) == ("a.xhtml#m", "1.1", "1.1 Moon")
    assert "<h1>1.1 Moon</h1>" in moon.html and '<h2 id="b-p">' in moon.html
    assert 'href="moon#b-p"' in sun.html and 'href="sun#b-old"' in sun.html
    assert [link.target for link in sun.links] == ["moon"]


def test_a_section_split_across_files_is_one_page():
    bodies = {
        "a.xhtml": "<h1>Tides</h1><p>One</p>",
        "a2.xhtml": "<p>two</p>",
        "a3.xhtml": "<h2>Neaps</h2>",
    }
    assert only_section(bodies).text == "TidesOnetwoNeaps"


def test_a_chapter_that_the_contents_forget_is_a_page():
    book = read(files({"a.xhtml": "<h1>Tides</h1>", "b.xhtml": "<h1>Waves</h1><p>Wind.</p>"}))
    assert tree(book) == [("tides", None), ("waves", None)]


def test_without_contents_the_headings_decide():
    body = f"<h1>Tides</h1>{SHORT}<h2>Neaps</h2>{SHORT}<h1>Waves</h1>{LONG}<h2>Swell</h2>{LONG * 2}"
    book = read(files(body, []))
    assert tree(book) == [("tides", None), ("waves", None), ("swell", "waves")]
    assert codes(book) == ["missing-contents"]


def test_a_long_chapter_is_divided_and_a_short_one_is_not():
    def chapter(text):
        body = f'<h1>Tides</h1><h2 id="m">Moon</h2>{text}<h2 id="s">Sun</h2>{text}'
        return files(body, [("Tides", "a.xhtml", [("Moon", "a.xhtml#m"), ("Sun", "a.xhtml#s")])])

    assert len(read(chapter(SHORT)).sections) == 1
    assert len(read(chapter(LONG)).sections) == 3


def test_numbers_and_labels_nest_a_flat_contents_list():
    titles = ["Part I Water", "Chapter 1 Tides", "1.1 Moon", "Chapter 2 Waves", "Part II Air"]
    bodies = {f"{number}.xhtml": f"<h1>{title}</h1>" for number, title in enumerate(titles)}
    book = read(with_ncx(files(bodies), zip(titles, bodies, strict=True)))
    assert [section.parent for section in book.sections] == [None, "water", "tides", "water", None]


def test_an_entry_with_no_link_groups_its_children():
    book = read(files(SHORT, [("Water", "", [("Tides", "a.xhtml")])]))
    assert tree(book) == [("water", None), ("tides", "water")]
    assert [bool(section.text) for section in book.sections] == [False, True]


def test_a_bare_chapter_label_joins_the_title_after_it():
    body = f'<h2>CHAPTER IV</h2><h3 id="t">TIDES</h3>{SHORT}'
    section = only_section(body, contents=[("CHAPTER IV", "a.xhtml", [("TIDES", "a.xhtml#t")])])
    assert (section.title, section.number, section.id) == ("CHAPTER IV. TIDES", "IV", "tides")


def test_a_dead_fragment_in_the_contents_is_found_by_its_title():
    body = f"<h1>Tides</h1>{SHORT}<h1>Waves</h1>{SHORT}"
    book = read(files(body, [("Tides", "a.xhtml"), ("Waves", "a.xhtml#gone")]))
    assert [section.text[:5] for section in book.sections] == ["Tides", "Waves"]


def test_a_jumbled_spine_gives_way_to_the_contents():
    names = list("abcdefgh")
    bodies = {f"{name}.xhtml": f"<h1>{name}</h1>" for name in "badcfehg"}
    book = read(files(bodies, [(name, f"{name}.xhtml") for name in names]))
    assert [section.text for section in book.sections] == names
    assert codes(book) == ["scrambled-order"]


def test_heading_levels_are_made_sound():
    section = only_section('<div class="title">Tides</div><h1>Moon</h1><h4>Phases</h4><h1>Sun</h1>')
    assert ">Tides</h1><h2>Moon</h2><h3>Phases</h3><h2>Sun</h2>" in section.html


def test_a_table_around_the_page_is_not_data():
    section = only_section(f"<table><tr><td><h1>Tides</h1>{SHORT}</td><td>Menu</td></tr></table>")
    assert [block.kind for block in section.blocks] == ["heading", "prose", "prose"]


def chapters(titles, prefix="", **options):
    bodies = {f"{prefix}{n}.xhtml": f"<h1>{title}</h1>{SHORT}" for n, title in enumerate(titles)}
    return read(with_ncx(files(bodies), zip(titles, bodies, strict=True)), **options)


def test_ids_outlast_renamed_files_and_renumbered_sections():
    first = chapters(["1 Tides", "1.1 Exercises", "2 Marées & Waves", "2.1 Exercises"])
    second = chapters(
        ["1 Salt", "2 Tides", "2.1 Exercises", "3 Marées & Waves", "3.1 Exercises"], "new"
    )
    ids = ["tides", "tides-exercises", "marees-waves", "marees-waves-exercises"]
    assert [section.id for section in first.sections] == ids
    assert [section.id for section in second.sections] == ["salt", *ids]


def test_ids_are_unique_and_safe_in_a_url_whatever_the_titles():
    ids = [
        section.id for section in chapters(["Files", "Salt", "Salt", "潮", "波", "1969"]).sections
    ]
    assert len(set(ids)) == 6 and "files" not in ids
    assert all(name.isascii() and name.replace("-", "").isalnum() for name in ids)


def test_given_ids_win_and_others_keep_clear_of_them():
    book = chapters(["1 Tides", "1.1 Moon", "2 Waves"], ids={("0.xhtml", "1 Tides"): "waves"})
    assert tree(book) == [("waves", None), ("moon", "waves"), ("waves-2", None)]


def test_matter_and_apparatus_are_told_from_topics_with_the_same_names():
    kinds = {
        "Preface": "front-matter",
        "Introduction": "body",
        "1 Optics": "body",
        "1.1 Refractive Index": "body",
        "1.2 References": "body",
        "1.3 Credits": "body",
        "1.4 Exercises": "exercises",
        "Glossary": "glossary",
        "Bibliography": "references",
        "Index": "index",
        "Colophon": "back-matter",
    }
    assert {section.title: section.kind for section in chapters(list(kinds)).sections} == kinds


def test_a_topic_in_a_numbered_chapter_is_not_matter_and_a_list_of_links_is():
    listing = '<a href="a.xhtml">Theorem of the tides</a> 7<br/>' * 20
    bodies = {"a.xhtml": SHORT, "b.xhtml": SHORT, "c.xhtml": listing}
    contents = [("3. Law", "a.xhtml", [("Public License", "b.xhtml")]), ("Theorems", "c.xhtml")]
    kinds = [section.kind for section in read(files(bodies, contents)).sections]
    assert kinds == ["body", "body", "back-matter"]


def test_enlarged_pictures_share_a_page_and_a_link_arrives_at_its_own():
    large = '<img src="p.png"/><a href="a.xhtml">back</a>'
    bodies = {"a.xhtml": f'{SHORT}<a href="c.xhtml">Larger</a>', "b.xhtml": large, "c.xhtml": large}
    tides, pictures = read(files(bodies, extra={"EPUB/p.png": picture()})).sections
    assert 'href="pictures#b-file-3"' in tides.html
    assert pictures.html.index('id="b-file-3"') > pictures.html.index("back")


def test_a_wrappers_endless_attribute_is_not_copied_to_every_page():
    sections = "".join(f"<h2>1.{number} Moon</h2>{SHORT}" for number in range(1, 20))
    book = read(files(f'<div class="{"x" * 50_000}"><h1>1 Tides</h1>{sections}</div>'))
    assert len(book.sections) == 20
    assert sum(len(section.html) for section in book.sections) < 100_000
