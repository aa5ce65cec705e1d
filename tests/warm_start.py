"""Each test has an app and processes of its own. What these all begin with is done only once.

Tests that start `foreread serve` or `foreread demo` get none of this, and so cover a cold start.
"""

import os
from multiprocessing.context import ForkServerContext, ForkServerProcess

import pytest
from flask import Flask
from jinja2 import FileSystemBytecodeCache
from werkzeug.routing import Rule

from lti_app.core import subprocess


class WarmProcess(ForkServerProcess):
    """It has the environment of its test, rather than of the first test to start a process."""

    def start(self):
        self.environment = dict(os.environ)
        super().start()

    def run(self):
        os.environ.clear()
        os.environ.update(self.environment)
        super().run()


class WarmProcesses(ForkServerContext):
    Process = WarmProcess


@pytest.fixture(scope="session", autouse=True)
def warm_start(tmp_path_factory):
    processes = WarmProcesses()
    processes.set_forkserver_preload(["tests.preloaded"])
    templates = FileSystemBytecodeCache(str(tmp_path_factory.mktemp("templates")))
    builders, compile_builder = {}, Rule._compile_builder

    def compiled_once(rule, append_unknown):
        key = rule.rule, repr(rule.defaults), append_unknown
        if key not in builders:
            builders[key] = compile_builder(rule, append_unknown)
        return builders[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(subprocess, "PROCESSES", processes)
        patch.setitem(Flask.jinja_options, "bytecode_cache", templates)
        patch.setattr(Rule, "_compile_builder", compiled_once)
        yield
