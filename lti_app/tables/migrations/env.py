"""Alembic's entry point. `lti_app.core.database.migrate` hands it the connection."""

from alembic import context

from lti_app.tables.schema import all_tables

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=all_tables(),
    render_as_batch=True,
    include_name=lambda name, kind, _parents: not (name or "").startswith("huey_"),
)
with context.begin_transaction():
    context.run_migrations()
