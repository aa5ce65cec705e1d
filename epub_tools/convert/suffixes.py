"""The kinds of file that can be a source. A page that only lists them loads no parser."""

DOCUMENT_FORMATS = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".qmd": "markdown",
    ".rmd": "markdown",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".docx": "word",
    ".txt": "text",
    ".pdf": "pdf",
    ".zip": "folder",
}
SUFFIXES = (".epub", *DOCUMENT_FORMATS)
