"""A verified launch, parsed once into a frozen value."""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any

import msgspec
from msgspec import Struct, field

from lti_app.lti.names import name_fields
from lti_app.lti.placements import PLACEMENT_PARAMETERS, Placement, placement_in
from lti_app.lti.roles import ADMINISTRATOR, TEST_USER, is_enrolled, role_in_course
from lti_app.tables.courses import Role

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
AGS = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
NRPS = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"

# What we ask a platform to put in every launch. Moodle lower-cases the names.
CUSTOM_PARAMETERS = {
    "context_history": "$Context.id.history",
    "due_at": "$ResourceLink.submission.endDateTime",
}
# Canvas's names for what a person may do in a course, the greater first.
PERMISSIONS = {"manage_grades": Role.INSTRUCTOR, "manage_course_content_edit": Role.DESIGNER}
MOODLE_PARAMETERS = CUSTOM_PARAMETERS | PLACEMENT_PARAMETERS["moodle"]
CANVAS_PARAMETERS = CUSTOM_PARAMETERS | {
    **PLACEMENT_PARAMETERS["canvas"],
    "published": "$Canvas.assignment.published",
    "permissions": f"$Canvas.membership.permissions<{','.join(PERMISSIONS)}>",
}

Identifier = Annotated[str, msgspec.Meta(min_length=1, max_length=255)]
WebAddress = Annotated[str, msgspec.Meta(pattern=r"^https?://[\w.:\[\]-]+([/?]\S*)?\Z")]


class Context(Struct, frozen=True):
    id: Identifier
    title: str | None = None
    label: str | None = None


class ResourceLink(Struct, frozen=True):
    id: Identifier
    title: str | None = None


class DeepLinking(Struct, frozen=True):
    return_url: WebAddress = field(name="deep_link_return_url")
    accept_multiple: bool = False
    accept_lineitem: bool = True
    data: Any = None  # the platform's own, to be sent back as it came


class _Product(Struct, frozen=True):
    product_family_code: str | None = None
    name: str | None = None


class _Records(Struct, frozen=True):
    person_sourcedid: str | int | None = None


class _Grades(Struct, frozen=True):
    lineitem: WebAddress | None = None


class _Roster(Struct, frozen=True):
    context_memberships_url: WebAddress | None = None


class Message(Struct, frozen=True, kw_only=True):
    deployment_id: Identifier = field(name=CLAIM + "deployment_id")
    subject: str | None = field(name="sub", default=None)  # absent for a public course's visitor
    name: str | None = None
    family_name: str | None = None
    roles: tuple[str, ...] = field(name=CLAIM + "roles")
    context: Context | None = field(name=CLAIM + "context", default=None)
    link: ResourceLink | None = field(name=CLAIM + "resource_link", default=None)
    deep_linking: DeepLinking | None = field(
        name=DEEP_LINKING + "deep_linking_settings", default=None
    )
    _custom: dict[str, Any] = field(name=CLAIM + "custom", default_factory=dict)
    _product: _Product = field(name=CLAIM + "tool_platform", default=_Product())
    _records: _Records = field(name=CLAIM + "lis", default=_Records())
    _grades: _Grades = field(name=AGS, default=_Grades())
    _roster: _Roster = field(name=NRPS, default=_Roster())

    def custom(self, name: str) -> str:
        """A custom value, or "" where the platform left its `$Variable` unexpanded."""
        value = self._custom.get(name)
        return value if isinstance(value, str) and not value.startswith("$") else ""

    @property
    def role(self) -> Role:
        if not self.subject:
            return Role.GUEST
        if ADMINISTRATOR in self.roles and not self.is_enrolled:
            return self._administrators_role()
        return role_in_course(self.roles)

    def _administrators_role(self) -> Role:
        """Canvas gives the same role to the administrator of another account than this course's."""
        told = self._custom.get("permissions")
        if not isinstance(told, str) or told.startswith("$"):
            # An LMS opens the picker only for those who may add to the course.
            return Role.DESIGNER if self.deep_linking else Role.GUEST
        held = told.split(",")
        return next((role for name, role in PERMISSIONS.items() if name in held), Role.GUEST)

    @property
    def names(self) -> dict[str, str]:
        return name_fields(self.name, self.family_name, self._records.person_sourcedid)

    @property
    def placement(self) -> Placement | None:
        return placement_in(self._custom)

    @property
    def is_enrolled(self) -> bool:
        return is_enrolled(self.roles)

    @property
    def published(self) -> bool | None:
        """Whether students can see this link, if the LMS says."""
        return {"true": True, "false": False}.get(str(self._custom.get("published")).lower())

    @property
    def is_test_user(self) -> bool:
        return TEST_USER in self.roles

    @property
    def product(self) -> str:
        return (self._product.product_family_code or "").lower()

    @property
    def site_name(self) -> str:
        return self._product.name or ""

    @property
    def line_item(self) -> str | None:
        return self._grades.lineitem

    @property
    def roster_url(self) -> str | None:
        return self._roster.context_memberships_url

    @property
    def copied_from(self) -> list[str]:
        """The contexts from which this course descends, the nearest first."""
        return [part.strip() for part in self.custom("context_history").split(",") if part.strip()]

    @property
    def due_at(self) -> datetime | None:
        """This person's due date in the LMS. Canvas gives it; Moodle has none."""
        try:
            due_at = datetime.fromisoformat(self.custom("due_at"))
        except ValueError:
            return None
        return due_at if due_at.tzinfo else None


def parse_message(claims: Mapping[str, Any]) -> Message:
    """Raises `msgspec.ValidationError`, which names the claim at fault."""
    given = {name: value for name, value in claims.items() if value is not None}
    return msgspec.convert(given, Message, strict=False)
