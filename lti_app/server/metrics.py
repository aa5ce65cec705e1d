"""Prometheus metrics. All come from the database, so any one web process speaks for the site."""

from collections.abc import Iterable
from dataclasses import dataclass

from prometheus_client import CONTENT_TYPE_LATEST, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lti_app.core.site import Site
from lti_app.tables import now
from lti_app.tables.activities import Delivery, Grade
from lti_app.tables.books import Analysis, Edition
from lti_app.tables.counts import LaunchCount

CONTENT_TYPE = CONTENT_TYPE_LATEST


@dataclass(frozen=True)
class _Snapshot:
    families: list[Metric]

    def collect(self) -> Iterable[Metric]:
        return self.families


def exposition(site: Site, db: Session) -> bytes:
    launches = CounterMetricFamily("foreread_launches", "Launches from an LMS.", labels=["outcome"])
    for row in db.scalars(select(LaunchCount)):
        launches.add_metric([row.outcome], row.count)
    families: list[Metric] = [launches]
    for name, about, column, states in (
        ("foreread_analyses", "Books, by the state of their analysis.", Edition.analysis, Analysis),
        ("foreread_grades", "Grades, by the state of their delivery.", Grade.delivery, Delivery),
    ):
        counts = {
            state: count
            for state, count in db.execute(select(column, func.count()).group_by(column))
        }
        family = GaugeMetricFamily(name, about, labels=["state"])
        for state in states:
            family.add_metric([state], counts.get(state, 0))
        families.append(family)
    due = db.scalar(select(func.min(Grade.next_try_at)).filter_by(delivery=Delivery.WAITING))
    late = max((now() - due).total_seconds(), 0) if due else 0
    families += [
        GaugeMetricFamily(
            "foreread_jobs_queued", "Jobs that wait for a worker.", site.queue.pending_count()
        ),
        GaugeMetricFamily("foreread_grade_delay_seconds", "How overdue the oldest try is.", late),
    ]
    return generate_latest(_Snapshot(families))
