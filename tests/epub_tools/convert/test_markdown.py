import pytest

from tests.epub_tools.convert.documents import formulas, messages, read, texts, tree, words


@pytest.mark.parametrize(
    "source",
    [
        r"So \(a_1 - b_1\).",
        r"So \\(a\_1 - b\_1\\).",
        "So $a_1 - b_1$.",
        "So $ a_1 - b_1 $.",
        "So $`a_1 - b_1`$.",
        "So $latex a_1 - b_1$.",
        "So [latex]a_1 - b_1[/latex].",
        r"So \begin{math}a_1 - b_1\end{math}.",
        "So {math}`a_1 - b_1`.",
        "So\n\\[\na_1\n- b_1\n\\]\nholds.",
        "So\n$$\na_1\n\n- b_1\n$$ {#eq-gap}",
        "So $$\na_1 - b_1\n$$ holds.",
        "> $$\n> a_1\n> - b_1\n> $$",
        "1. So\n   $$a_1 - b_1$$\n2. Next",
        "\\begin{equation*}\na_1\n- b_1 % a gap\n\\end{equation*}",
        "```math\na_1 - b_1\n```",
        "```{math}\n:label: gap\na_1 - b_1\n```",
        "<p align=center>$a_1 - b_1$</p>",
        "| So |\n|---|\n| $a_1 - b_1$ |",
        "\\newcommand{\\gap}[2][a]{#1_1 - #2_1}\n\nSo $\\gap{b}$.",
        "$\\def\\gap{a_1}\\renewcommand\\vec[1]{#1_1}$ So $\\gap - \\vec b$.",
        "<div hidden>$\\newcommand{\\gap}{a_1 - b_1}$</div>\n\nSo $\\gap$.",
        "---\nmath:\n  '\\gap': '#1_1 - b_1'\n---\nSo $\\gap{a}$.",
        "---\nheader-includes:\n  - \\newcommand{\\gap}{a_1 - b_1}\n---\nSo $\\gap$.",
    ],
)
def test_every_way_of_writing_a_formula_gives_the_same_one(source):
    book = read("a.md", source)
    assert (formulas(book), book.warnings) == (["a₁−b₁"], ())
    assert not set(words(book)) & set("\\${}")


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        (r"As Darcy \[1\] found \(see above\).", "As Darcy [1] found (see above)."),
        (r"From \$5 to $10, or $ 3 and $ 4.", "From $5 to $10, or $ 3 and $ 4."),
        ("Set `$a_1$` and $HOME or `$PATH`.", "Set $a_1$ and $HOME or $PATH."),
        ("A matrix [[1, 2]] takes ~5 or ~6 s.", "A matrix [[1, 2]] takes ~5 or ~6 s."),
        ("It is \x1b[32mgreen\x1b[0m.\x00", "It is green."),
        ("Why? %%Because.%%<!-- So. -->`a %% b %% c`", "Why? a %% b %% c"),
    ],
)
def test_prose_and_code_stay_as_they_are(source, shown):
    book = read("a.md", source)
    assert (words(book), formulas(book)) == (shown, [])


@pytest.mark.parametrize(
    ("tex", "line"),
    [
        (r"\ce{2H2 + O2 -> 2H2O}", "2H₂+O₂→2H₂O"),
        (r"\DeclareMathOperator{\tr}{tr} \tr A \in \R", "trA∈ℝ"),
        (r"x \tag{\small{axiom 5}}", "x(axiom5)"),
        (r"1 \text{ if $x^2$ is}", "1ifx²is"),
        (r"\def\half{12} x^\half", "x¹²"),
        (r"\begin{eqnarray} a &=& b \nonumber \end{eqnarray}", "a=b"),
    ],
)
def test_the_usual_extensions_of_tex_are_known(tex, line):
    assert formulas(read("a.md", f"So $${tex}$$")) == [line]


def test_a_cited_equation_is_numbered():
    book = read("a.md", "By \\eqref{flow}:\n\n$$x \\label{other}$$\n\n$$q \\label{flow}$$")
    assert formulas(book) == ["(1)", "x", "q(1)"]


@pytest.mark.parametrize("tex", [r"\nosuch x", r"\def\a{\a\a}\a", r"\begin{odd}a&b\end{odd}"])
def test_a_formula_that_fails_stays_as_written_and_its_place_is_named(tex):
    book = read("a.md", f"# Soil\n\n## Flow\n\nSo ${tex}$.")
    assert tex in words(book)
    assert f"{tex} under “Flow”" in messages(book)["unreadable-formula"]


def test_the_dialects_marks_are_not_shown_as_text():
    book = read(
        "a.qmd",
        "# The $x^2$ law {#sec-law}\n\n> [!tip] Try it\n> H~2~O, 10^9^ and ==this==.\n\n"
        '!!! note "Mind"\n    Wet.\n\n```{warning}\nHot.\n```\n\n- [x] See [[#Last part|below]]\n\n'
        "## Last part",
    )
    assert (book.title, book.warnings) == ("The x² law", ())
    assert words(book).endswith(
        "Try it H2O, 109 and this. Mind Wet. Warning Hot. ☑ See below Last part"
    )
    assert texts(book, "sub", "sup", "mark") == ["2", "9", "this"]
    assert len(tree(book).xpath("//*[@data-kind='box']")) == 3


@pytest.mark.parametrize(
    "key",
    [
        "%%\nIt is\n\ngravel.\n%%",
        "::: {.content-hidden}\nIt is gravel.\n:::",
        "{% comment %}It is gravel.{% endcomment %}",
        "```{r, include=FALSE}\nkey <- 4\n```",
        "```{python}\n#| echo: false\nkey = 4\n```",
    ],
)
def test_what_the_author_hid_is_left_out_with_a_warning(key):
    book = read("a.md", f"# Drains\n\nWhich?\n\n{key}\n\nThink.")
    assert words(book) == "Drains Which? Think."
    assert "under “Drains”" in messages(book)["left-out"]


def test_a_formulas_bars_do_not_cut_a_tables_row():
    book = read("a.md", "| a | b | c |\n|-|-|-|\n| $|x|$ | $P(A|B)$ | end |\n|$5|US$6|$7|")
    assert formulas(book) == ["|x|", "P(A|B)"]
    assert texts(book, "td")[2:] == ["end", "$5", "US$6", "$7"]


def test_the_room_between_rows_is_not_printed():
    assert formulas(read("a.md", r"So $$\begin{aligned} a \\[4pt] b \end{aligned}$$")) == ["a;b"]
