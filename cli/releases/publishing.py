"""`sohri publish`, `show`, `versions` and `rollback`, on the configured store."""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cli.common import echo, with_service
from cli.reports import print_report, report_on
from cli.users import operator

if TYPE_CHECKING:
    from core.api import ScenarioRef, ScenarioVersion

Slug = Annotated[str, typer.Argument(metavar="SLUG", help="The scenario's slug.")]
_HEADINGS = ("version", "hash", "users", "sessions", "completed", "fallbacks", "alerts", "turns", "seconds")


def publish(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The scenario's file.", readable=False)],
    percent: Annotated[int, typer.Option(min=1, max=100, help="The share of users who get it.")] = 100,
) -> None:
    """Publish a scenario for new sessions, to everyone or to a share of users."""
    from msgspec.structs import replace

    report = report_on(file)
    if report.scenario is None:
        print_report(typer.format_filename(file), report)
        raise typer.Exit(1)
    slug = report.scenario.slug
    published = with_service(lambda service: service.catalog.publish(slug, report, percent, operator()))
    if published.warnings:
        print_report(typer.format_filename(file), replace(report, warnings=published.warnings))
    echo(f"Published {slug} {named(published)} to {percent}% of users. To undo it: sohri rollback {slug}")


def show(
    slug: Slug,
    version: Annotated[str | None, typer.Option(help="A version's number or hash. Default: the live one.")] = None,
) -> None:
    """Print the live scenario, or an earlier version, as JSON."""
    if version:
        document = json.loads(with_service(lambda service: service.catalog.version(slug, version)).content)
    else:
        document = with_service(lambda service: service.catalog.live(slug)).scenario
    typer.echo(json.dumps(document, ensure_ascii=False, indent=2))


def versions(
    slug: Slug,
    since: Annotated[datetime | None, typer.Option(help="Count only sessions since then, in UTC.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Compare a scenario's versions on completion, fallbacks, alerts and length, and list what was published."""
    found = with_service(lambda service: service.versions(slug, since and since.replace(tzinfo=UTC)))
    if as_json:
        typer.echo(found.model_dump_json(indent=2))
        return
    rows = [_HEADINGS, *map(_row, found.versions)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        echo("  ".join(map(str.ljust, row, widths)).rstrip(), bold=row is _HEADINGS)
    echo("\nPublished, the latest first:" if found.history else "\nNothing has been published under this slug.")
    for each in found.history:
        by = f" by {each.published_by}" if each.published_by else ""
        undone = f", rolled back {each.rolled_back_at:%Y-%m-%d %H:%M} UTC" if each.rolled_back_at else ""
        echo(f"  {each.published_at:%Y-%m-%d %H:%M} UTC  {named(each)} to {each.percent}%{by}{undone}")


def rollback(slug: Slug) -> None:
    """Undo the last publishing, partial or whole. Running sessions finish on what they began with."""
    done = with_service(lambda service: service.catalog.rollback(slug, operator()))
    echo(f"Undid the publishing of {named(done.undone)} to {done.undone.percent}% of users.")
    echo(f"Live now: {named(done.live)}." if done.live else "Nothing is live under this slug now.")
    if done.trial:
        echo(f"On trial again: {named(done.trial)}, for {done.trial.percent}% of users.")


def named(scenario: "ScenarioRef") -> str:
    return f"version {scenario.version} ({scenario.hash[:8]})"


def _row(version: "ScenarioVersion") -> tuple[str, ...]:
    about, stats = (version.version, version.hash[:8], f"{version.percent}%"), version.stats
    if stats is None:
        return (*about, "0", *"-" * 5)
    rates = (f"{rate:.1%}" for rate in (stats.completion_rate, stats.fallback_rate, stats.alert_rate))
    return (*about, str(stats.sessions), *rates, f"{stats.mean_turns:.1f}", f"{stats.mean_seconds:.0f}")
