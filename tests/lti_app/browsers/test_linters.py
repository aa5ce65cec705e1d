"""The linters refuse what the oldest supported browser lacks."""

import subprocess

import pytest

from tests import needs

TOO_NEW = {
    ("stylelint", "css"): {
        "a { --ink: light-dark(red, blue) }": "function-disallowed-list",
        "b { text-decoration: underline dotted red }": "declaration-property-value-disallowed-list",
        "i { & b { color: red } }": "max-nesting-depth",
        "p { anchor-name: --here }": "plugin/browser-compat",
    },
    ("eslint", "js"): {
        "Object.groupBy([], String)": "es-x/no-object-groupby",
        "requestIdleCallback(String)": "compat/compat",
        "document.body.checkVisibility()": "no-restricted-syntax",
        "misspelt()": "no-undef",
    },
}


@pytest.mark.parametrize(("linter", "suffix"), TOO_NEW)
def test_what_safari_16_lacks_is_refused(linter, suffix):
    lines = TOO_NEW[linter, suffix]
    program = needs.program(f"{needs.ROOT}/node_modules/.bin/{linter}")
    command = [program, "--stdin", "--stdin-filename", f"lti_app/static/new.{suffix}"]
    result = subprocess.run(
        command, input="\n".join(lines), cwd=needs.ROOT, capture_output=True, text=True
    )
    assert result.returncode
    assert [rule for rule in lines.values() if rule not in result.stdout + result.stderr] == []
