"""Define `kbc demo`, which loads and mines the bundled sample."""

import shlex

import click

import kbcomplete
from kbcomplete.cli.browse import explain_login
from kbcomplete.cli.mine import show_result
from kbcomplete.cli.options import device_option, format_option, home_option, judge_option
from kbcomplete.cli.printing import note


@click.command("demo")
@home_option
@judge_option
@device_option
@format_option
def command(home: str | None, judge: str | None, device: str, table_format: str) -> None:
    """Do the whole job on a small bundled sample.

    The sample is model-written. It lives in a home of its own, so your graph is not touched.

    \b
    kbc demo
    """
    show_result(kbcomplete.run_demo(home, device=device, judge=judge), table_format)
    with kbcomplete.demo_graph(home) as graph:
        note(f"\nSee them in Neo4j Browser:\n{kbcomplete.browse(graph, open_browser=False)}")
        explain_login(graph)
    at_home = f"--home {shlex.quote(str(graph.home))}"
    note(f"\nDecide on them with: kbc review --web {at_home}")
    note(f"The demo's server stays up until: kbc db stop {at_home}")
