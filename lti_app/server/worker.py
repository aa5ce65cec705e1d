"""The job worker, and the sweeps that take up whatever the database says is owed."""

from huey import crontab

import lti_app.assignments.jobs.delivery
import lti_app.assignments.jobs.regrades
import lti_app.bank.jobs
import lti_app.classroom.jobs
import lti_app.library.carry_over
import lti_app.library.jobs
import lti_app.library.note_copies
import lti_app.lti.roster_job
import lti_app.privacy.jobs
import lti_app.server.expiry
import lti_app.study.observations
import lti_app.wiki.jobs
from lti_app.core.queue import enqueue
from lti_app.core.site import Site

SWEEPS = [
    lti_app.assignments.jobs.delivery.sweep,
    lti_app.assignments.jobs.regrades.sweep,
    lti_app.bank.jobs.sweep,
    lti_app.classroom.jobs.sweep,
    lti_app.library.carry_over.sweep,
    lti_app.library.jobs.sweep,
    lti_app.library.note_copies.sweep,
    lti_app.lti.roster_job.sweep,
    lti_app.privacy.jobs.sweep,
    lti_app.server.expiry.sweep,
    lti_app.study.observations.sweep,
    lti_app.wiki.jobs.sweep,
]


def sweep_all(site: Site) -> None:
    for sweep in SWEEPS:
        enqueue(site, sweep)


def work(site: Site) -> None:
    """Run jobs until a signal stops the process."""

    def every_minute() -> None:
        sweep_all(site)

    site.queue.periodic_task(crontab())(every_minute)
    sweep_all(site)
    site.queue.create_consumer(workers=4, max_delay=0.5).run()
