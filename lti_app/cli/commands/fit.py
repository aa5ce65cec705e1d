"""`foreread fit`"""

from lti_app.cli.main import PackageGroup

command = PackageGroup("fit", package="lti_app.cli.fit", help="Refit a model.")
