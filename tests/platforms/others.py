"""What Blackboard and Brightspace document of registering. In all else they act as Moodle does."""

from tests.platforms.moodle import Moodle


class Blackboard(Moodle):
    product = "BlackboardLearn"
    issuer = "https://blackboard.com"  # for every school, and none of its endpoints is there


class Brightspace(Moodle):
    product = "desire2learn"

    def __init__(self, tool_url, tool_keys):
        super().__init__(tool_url, tool_keys)
        self.token_audience = "https://api.brightspace.com/auth/token"

    def configuration(self):
        return super().configuration() | {"authorization_server": self.token_audience}
