"""The platforms that we trust."""

from dataclasses import asdict, dataclass
from datetime import datetime
from urllib.parse import urlsplit

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lti_app.core.database import rows_with
from lti_app.core.errors import Refusal
from lti_app.core.settings import Settings
from lti_app.lti.adapter import LaunchError
from lti_app.lti.client import Client
from lti_app.lti.keyring import signing_key
from lti_app.lti.registration import require_secure
from lti_app.lti.services import Services
from lti_app.lti.tickets import issue_ticket
from lti_app.tables.activities import Delivery, Grade
from lti_app.tables.courses import Course, Platform
from lti_app.tables.lti import Deployment, Purpose


@dataclass(frozen=True)
class Overview:
    platform: Platform
    deployments: int
    courses: int
    last_launch: datetime | None
    grades_waiting: int
    grades_failed: int


def public_url(settings: Settings) -> str:
    """Never taken from a request: its Host header is the sender's to choose."""
    if not settings.public_url:
        raise Refusal(
            "Foreread does not know its own address. Set FOREREAD_PUBLIC_URL to where browsers "
            "reach it, such as https://foreread.example.edu.",
            status=503,
        )
    return settings.public_url


def invitation_url(db: Session, settings: Settings) -> str:
    return f"{public_url(settings)}/lti/register?invitation={issue_ticket(db, Purpose.REGISTER)}"


def client_of(platform: Platform) -> Client:
    return Client(
        platform.issuer,
        platform.client_id,
        platform.auth_url,
        platform.token_url,
        platform.keys_url,
        platform.token_audience,
    )


def services_of(db: Session, platform: Platform) -> Services:
    return Services(client_of(platform), signing_key(db))


def add_platform(db: Session, client: Client, *, name: str = "", product: str = "") -> Platform:
    """Trust a platform. Adding it again changes nothing, and cannot replace its addresses."""
    if not (client.issuer and client.client_id):
        raise Refusal(
            "The issuer or the client id is empty. Copy both from the LMS's tool details."
        )
    require_secure(client.auth_url, client.token_url, client.keys_url)
    same = select(Platform).filter_by(issuer=client.issuer, client_id=client.client_id)
    if platform := db.scalar(same):
        if client_of(platform) != client:
            raise Refusal(
                f"Client {client.client_id} of {client.issuer} is already registered with other "
                f"addresses. Change them with `foreread platform edit {platform.id}`.",
                status=409,
            )
        return platform
    refuse_shared_audience(db, client)
    platform = Platform(
        **asdict(client), name=name or urlsplit(client.auth_url).netloc, product=product
    )
    db.add(platform)
    db.flush()
    return platform


def refuse_shared_audience(db: Session, client: Client) -> None:
    """Or one platform could spend, at another, the proof of identity that we send it."""
    for other in map(client_of, rows_with(db, Platform, {"client_id": client.client_id})):
        if other.audience == client.audience and other.token_url != client.token_url:
            raise Refusal(
                f"Client {client.client_id} is already registered with the token audience "
                f"{client.audience}, at another token URL. Check the LMS's tool details.",
                status=409,
            )


def numbered_platform(db: Session, platform_id: int) -> Platform:
    if platform := db.get(Platform, platform_id):
        return platform
    raise Refusal(
        f"There is no platform {platform_id}. `foreread platform list` shows them.", status=404
    )


def find_platform(db: Session, issuer: str, client_id: str) -> Platform:
    """The registration that a login names. It may leave the client out if there is only one."""
    client = {"client_id": client_id} if client_id else {}
    found = rows_with(db, Platform, {"issuer": issuer} | client).all()
    if len(found) != 1:
        raise LaunchError(
            "unregistered",
            f"Foreread cannot match this LMS (issuer “{issuer[:200]}”, client “{client_id[:80]}”) "
            "to one registration. Ask the administrator to register it.",
            status=403,
        )
    return require_enabled(found[0])


def require_enabled(platform: Platform) -> Platform:
    if not platform.enabled:
        raise LaunchError(
            "suspended",
            "Foreread is switched off for this LMS. Ask the administrator to resume it.",
            status=403,
        )
    return platform


def overviews(db: Session) -> list[Overview]:
    def overview(platform: Platform) -> Overview:
        ours = {"platform_id": platform.id}
        deployments, last_launch = db.execute(
            select(func.count(), func.max(Deployment.launched_at)).filter_by(**ours)
        ).one()
        courses = db.scalars(select(func.count(Course.id)).filter_by(**ours)).one()
        grades = select(func.count()).select_from(Grade).join(Course).filter_by(**ours)
        waiting, failed = (
            db.scalars(grades.where(Grade.delivery == delivery)).one()
            for delivery in (Delivery.WAITING, Delivery.FAILED)
        )
        return Overview(platform, deployments, courses, last_launch, waiting, failed)

    return [
        overview(platform) for platform in db.scalars(select(Platform).order_by(Platform.id)).all()
    ]
